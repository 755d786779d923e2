/// The system's allocator gets slower as a large plan breaks up its heap.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reckon_cli::run()
}
