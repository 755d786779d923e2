//! Makes a module call its host now and then, for a host that cannot interrupt machine code.
//!
//! Each turn of each loop counts one global down. At zero, the module calls the import `host.pause`, which may trap.

use std::error::Error;
use std::{env, fs, mem};

use walrus::ir::{BinaryOp, InstrSeqId, Loop, UnaryOp, Value, Visitor, dfs_in_order};
use walrus::{ConstExpr, FunctionId, GlobalId, InstrSeqBuilder, Module, ModuleConfig, ValType};

/// Some tens of microseconds of work, against which a pause costs nothing.
const TURNS_BETWEEN_PAUSES: i32 = 10_000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [input, output] = arguments.as_slice() else {
        return Err("usage: reckon-count-loops MODULE OUTPUT".into());
    };
    let module = ModuleConfig::new().generate_producers_section(false).parse_file(input);
    let mut module = module.map_err(|error| format!("{input}: {error:#}"))?;
    count_loops(&mut module);
    Ok(fs::write(output, module.emit_wasm()).map_err(|error| format!("{output}: {error}"))?)
}

fn count_loops(module: &mut Module) {
    let signature = module.types.add(&[], &[]);
    let (pause, _) = module.add_import_func("host", "pause", signature);
    let turns_left = module.globals.add_local(ValType::I32, true, false, ConstExpr::Value(Value::I32(0)));
    for (_, function) in module.funcs.iter_local_mut() {
        let mut loops = Loops::default();
        dfs_in_order(&mut loops, function, function.entry_block());
        for id in loops.0 {
            let mut body = function.builder_mut().instr_seq(id);
            let original = mem::take(body.instrs_mut());
            count_turn(&mut body, turns_left, pause);
            body.instrs_mut().extend(original);
        }
    }
}

/// After a pause the turn starts again, so that the usual path keeps its values in registers. Rust's loops take no
/// parameters, which that branch would have to pass.
fn count_turn(body: &mut InstrSeqBuilder<'_>, turns_left: GlobalId, pause: FunctionId) {
    let start = body.id();
    let take_pause = |then: &mut InstrSeqBuilder<'_>| {
        then.call(pause).i32_const(TURNS_BETWEEN_PAUSES).global_set(turns_left).br(start);
    };
    body.global_get(turns_left).unop(UnaryOp::I32Eqz).if_else(None, take_pause, |_| ());
    body.global_get(turns_left).i32_const(1).binop(BinaryOp::I32Sub).global_set(turns_left);
}

#[derive(Default)]
struct Loops(Vec<InstrSeqId>);

impl Visitor<'_> for Loops {
    fn visit_loop(&mut self, found: &Loop) {
        self.0.push(found.seq);
    }
}
