use serde::{Deserialize, Serialize};

use super::*;
use crate::Error;
use crate::kube::{Json, Kind, LabelSelector, ObjectMeta, Time};
use crate::plan::{Plan, Verb};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Widget {
    metadata: ObjectMeta,
    spec: Size,
    status: Size,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Size {
    size: i32,
    seen: i32,
}

impl Resource for Widget {
    const KIND: Kind<'static> = Kind::namespaced("test/v1", "Widget");
}

fn json(text: &str) -> Json {
    text.parse().unwrap()
}

fn widget(name: &str, rest: &str) -> Json {
    let header = format!(
        r#"{{"apiVersion": "test/v1", "kind": "Widget", "metadata": {{"namespace": "ns", "name": "{name}"}}}}"#
    );
    json(&header).patched(&json(rest))
}

fn run(world: &mut Store, pass: impl FnOnce(&mut Draft<'_>) -> Flow) -> crate::Result<Plan> {
    Draft::new(world, Time::from_unix(0)).run(&["seen"], pass)
}

fn change(draft: &mut Draft<'_>, name: &str, change: impl FnOnce(&mut Widget)) -> Flow {
    let mut view = draft.get::<Widget>("ns", name)?.ok_or(Stop::Done)?;
    draft.edit(&mut view, why("Changed", "changed"), change)?;
    Ok(())
}

fn patches(plan: &Plan) -> Vec<String> {
    plan.actions.iter().map(|action| action.patch.as_ref().unwrap().to_string()).collect()
}

#[test]
fn only_adjacent_edits_of_one_object_and_subresource_merge() {
    let mut world = Store::new(&[widget("a", "{}"), widget("b", "{}")]).unwrap();
    let plan = run(&mut world, |draft| {
        change(draft, "a", |a| a.spec.size = 1)?;
        change(draft, "a", |a| a.spec.size += 1)?;
        change(draft, "b", |b| (b.spec.size, b.status.size) = (3, 4))?;
        change(draft, "a", |a| a.spec.size += 3)
    });
    let expected =
        [r#"{"spec":{"size":2}}"#, r#"{"spec":{"size":3}}"#, r#"{"status":{"size":4}}"#, r#"{"spec":{"size":5}}"#];
    assert_eq!(patches(&plan.unwrap()), expected);
}

#[test]
fn the_last_label_goes_by_name() {
    let mut world = Store::new(&[widget("a", r#"{"metadata": {"labels": {"x": "1"}}}"#)]).unwrap();
    let plan = run(&mut world, |draft| change(draft, "a", |a| a.metadata.labels.clear()));
    assert_eq!(patches(&plan.unwrap()), [r#"{"metadata":{"labels":{"x":null}}}"#]);
}

#[test]
fn a_change_of_stamps_alone_is_bookkeeping() {
    let mut world = Store::new(&[widget("a", r#"{"status": {"size": 1}}"#)]).unwrap();
    let mut is_bookkeeping =
        |edit: fn(&mut Widget)| run(&mut world, |draft| change(draft, "a", edit)).unwrap().actions[0].bookkeeping;
    assert!(is_bookkeeping(|a| a.status.seen = 1));
    assert!(!is_bookkeeping(|a| a.status = Size { size: 2, seen: 2 }));
}

#[test]
fn a_deleted_object_stays_until_its_finalizers_go() {
    let mut world = Store::new(&[widget("a", r#"{"metadata": {"finalizers": ["f"]}}"#)]).unwrap();
    let plan = run(&mut world, |draft| {
        let view = draft.get::<Widget>("ns", "a")?.unwrap();
        draft.delete(view.object(), why("Gone", "gone"));
        draft.delete(view.object(), why("Gone", "gone"));
        assert!(draft.get::<Widget>("ns", "a")?.unwrap().metadata.is_deleting());
        change(draft, "a", |a| a.metadata.remove_finalizer("f"))
    });
    assert_eq!(plan.unwrap().actions.iter().map(|action| action.verb).collect::<Vec<_>>(), [Verb::Delete, Verb::Patch]);
    assert!(!world.has_any(Widget::KIND));
}

#[test]
fn an_error_takes_back_the_writes() {
    let mut world = Store::new(&[widget("a", "{}"), widget("bad", r#"{"spec": []}"#)]).unwrap();
    let error: Error = run(&mut world, |draft| {
        change(draft, "a", |a| a.spec.size = 1)?;
        change(draft, "bad", |_| ())
    })
    .unwrap_err();
    assert_eq!(error.to_string(), "Widget ns/bad: spec: must be an object, got a list");
    assert_eq!(error.path().unwrap(), "objects[1].spec");
    assert_eq!(world.get::<Widget>("ns", "a").unwrap().unwrap().spec.size, 0);
}

#[test]
fn two_copies_of_an_object_must_agree() {
    assert!(Store::new(&[widget("a", "{}"), widget("a", "{}")]).is_ok());
    let error = Store::new(&[widget("a", "{}"), widget("a", r#"{"spec": {}}"#)]).err().unwrap();
    assert_eq!(error.to_string(), "Widget ns/a: differs from its copy at objects[0]");
}

#[test]
fn a_read_goes_stale_only_when_its_answer_could_change() {
    let mut world = Store::new(&[widget("a", "{}"), widget("b", "{}")]).unwrap();
    let (_, one) = world.traced(|world| world.get::<Widget>("ns", "a").map(drop));
    let (_, all) = world.traced(|world| world.list::<Widget>(None).map(drop));
    let revision = world.revision();
    run(&mut world, |draft| change(draft, "b", |b| b.spec.size = 1)).unwrap();
    assert!(!world.has_changed(&one[0], revision));
    assert!(world.has_changed(&all[0], revision));
}

#[test]
fn a_list_by_field_follows_the_writes() {
    let red = r#"{"metadata": {"labels": {"colour": "red"}}}"#;
    let mut world = Store::new(&[widget("a", "{}"), widget("b", red), widget("c", red), widget("d", red)]).unwrap();
    let reds = |world: &Store| -> String {
        let found =
            world.list_by::<Widget>(Widget::KIND, Some("ns"), &["metadata", "labels", "colour"], "red").unwrap();
        found.iter().map(View::name).collect()
    };
    assert_eq!(reds(&world), "bcd");
    run(&mut world, |draft| {
        let doomed = draft.get::<Widget>("ns", "d")?.unwrap();
        draft.delete(doomed.object(), why("Gone", "gone"));
        change(draft, "a", |a| a.metadata.labels = doomed.metadata.labels.clone())?;
        change(draft, "b", |b| b.metadata.labels.clear())
    })
    .unwrap();
    assert_eq!(reds(&world), "ac");
}

#[test]
fn a_list_by_field_and_a_missing_name_go_stale_only_by_their_own_objects() {
    let held = |finalizer| format!(r#"{{"metadata": {{"finalizers": ["shared", "{finalizer}"]}}}}"#);
    let mut world = Store::new(&[widget("a", &held("x")), widget("b", &held("y")), widget("c", "{}")]).unwrap();
    let reads = ["x", "y", "shared", "z"].map(|value| {
        world
            .traced(|world| {
                world.list_by::<Widget>(Widget::KIND, Some("ns"), &["metadata", "finalizers"], value).map(drop)
            })
            .1
    });
    let names = ["c", "missing"].map(|name| world.traced(|world| world.get::<Widget>("ns", name).map(drop)).1);
    let revision = world.revision();
    run(&mut world, |draft| {
        let doomed = draft.get::<Widget>("ns", "c")?.unwrap();
        draft.delete(doomed.object(), why("Gone", "gone"));
        change(draft, "b", |b| b.metadata.remove_finalizer("y"))
    })
    .unwrap();
    assert_eq!(reads.map(|reads| world.has_changed(&reads[0], revision)), [false, true, true, false]);
    assert_eq!(names.map(|reads| world.has_changed(&reads[0], revision)), [true, false]);
}

#[test]
fn an_object_of_a_kind_without_namespaces_is_found_in_whichever_it_was_given() {
    const KIND: Kind<'_> = Kind::cluster_wide("test/v1", "Widget");
    let homes = [("a", ""), ("b", "x"), ("c", "y"), ("d", "y")];
    let objects = homes.map(|(name, home)| widget(name, &format!(r#"{{"metadata": {{"namespace": "{home}"}}}}"#)));
    let world = Store::new(&objects).unwrap();
    for (name, home) in homes {
        assert_eq!(world.object(KIND, "elsewhere", name).map(Object::namespace), Some(home));
    }
    assert!(world.object(KIND, "", "e").is_none());
    assert!(world.object(Kind::cluster_wide("test/v1", "Gadget"), "", "a").is_none());
}

#[test]
fn a_shared_reading_lasts_until_its_object_is_written() {
    let mut world = Store::new(&[widget("a", "{}")]).unwrap();
    let read = |world: &Store| world.shared::<Widget>(world.object(Widget::KIND, "ns", "a").unwrap()).unwrap();
    assert!(std::rc::Rc::ptr_eq(&read(&world), &read(&world)));
    run(&mut world, |draft| change(draft, "a", |a| a.spec.size = 1)).unwrap();
    assert_eq!(read(&world).spec.size, 1);
}

const RED: &str = r#"{"metadata": {"labels": {"colour": "red"}}}"#;

#[test]
fn a_selector_finds_the_same_with_and_without_its_index_and_after_writes() {
    let mut world = Store::new(&[widget("a", "{}"), widget("b", RED), widget("c", RED)]).unwrap();
    let selector = r#"{"matchExpressions": [{"key": "colour", "operator": "In", "values": ["red", "blue", "red"]}]}"#;
    let selector: LabelSelector = json(selector).decode().unwrap();
    let found = |world: &Store| -> String {
        let found = world.selected::<Widget>(Widget::KIND, None, selector.checked().unwrap(), |_| true).unwrap();
        found.iter().map(View::name).collect()
    };
    assert_eq!([found(&world), found(&world)], ["bc", "bc"]);
    let ((_, reads), revision) = (world.traced(|world| found(world)), world.revision());
    run(&mut world, |draft| change(draft, "a", |a| a.spec.size = 1)).unwrap();
    assert!(!reads.iter().any(|read| world.has_changed(read, revision)));
    run(&mut world, |draft| change(draft, "a", |a| drop(a.metadata.labels.insert("colour".into(), "blue".into()))))
        .unwrap();
    assert!(reads.iter().any(|read| world.has_changed(read, revision)));
    assert_eq!(found(&world), "abc");
}

#[test]
fn labels_find_the_selectors_that_match_them_and_meet_one_that_is_malformed() {
    let selecting = |name, selector: &str| widget(name, &format!(r#"{{"selector": {selector}}}"#));
    let mut objects = vec![
        selecting("a", r#"{"matchLabels": {"colour": "red"}}"#),
        selecting("b", r#"{"matchLabels": {"colour": "blue"}}"#),
        selecting("c", r#"{"matchExpressions": [{"key": "colour", "operator": "Exists"}]}"#),
        selecting("d", r#"{"matchExpressions": [{"key": "size", "operator": "DoesNotExist"}]}"#),
        widget("e", "{}"),
    ];
    let found = |objects: &[Json], absent_matches_all| {
        let (world, field) = (Store::new(objects).unwrap(), SelectorField { path: &["selector"], absent_matches_all });
        let red = [("colour".into(), "red".into())].into();
        let once =
            || world.selecting::<Widget>("ns", field, &red).map(|all| all.iter().map(View::name).collect::<String>());
        assert_eq!(once(), once());
        once().map_err(|error| error.to_string())
    };
    assert_eq!([found(&objects, false), found(&objects, true)], [Ok("acd".into()), Ok("acde".into())]);
    objects.push(selecting("f", "1"));
    assert_eq!(found(&objects, false), Err("Widget ns/f: selector: must be an object, got a number".into()));
}

/// Grows each widget to the number of minutes that have passed.
#[derive(Default, Deserialize)]
struct Growth {}

impl Area for Growth {
    const KINDS: &'static [Kind<'static>] = &[Widget::KIND];
    const CONTROLLERS: &'static [Controller<Self>] = &[Controller {
        op: "grow",
        reads: |_, _, _| Ok(Vec::new()),
        watched: |_| Ok(Vec::new()),
        triggers: |_, _, _| Ok(Vec::new()),
        access: |_| Ok(Vec::new()),
        planned: Some(Planned {
            kinds: |_| vec![Widget::KIND],
            pass: |draft, target, _| {
                let minutes = draft.now().unix() / 60;
                draft.requeue_at(Time::from_unix((minutes + 2) * 60));
                change(draft, &target.name, |widget| widget.spec.size = minutes as i32)
            },
        }),
    }];
}

#[test]
fn a_simulation_goes_on_at_a_later_time_with_the_targets_that_asked_for_it() {
    let area = Growth {};
    let mut simulation = Simulation::new(Store::new(&[widget("a", "{}")]).unwrap(), area.controllers());
    for minutes in [1, 2, 3] {
        simulation.run_at(Time::from_unix(minutes * 60), |_, _| ());
    }
    let written: Vec<_> = simulation.into_steps().iter().flat_map(|step| patches(&step.plan)).collect();
    assert_eq!(written, [r#"{"spec":{"size":1}}"#, r#"{"spec":{"size":3}}"#]);
}
