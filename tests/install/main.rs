use reckon_core::api::{self, PlanRequest};
use reckon_core::kube::Json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("name a request")?;
    let request: PlanRequest = std::fs::read_to_string(file)?.parse::<Json>()?.decode()?;
    for action in api::plan(&request)?.steps.iter().flat_map(|step| &step.plan.actions) {
        action.object.iter().for_each(|created| println!("{created}"));
    }
    Ok(())
}
