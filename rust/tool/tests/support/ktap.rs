// SPDX-License-Identifier: GPL-2.0

//! Reads the output of `run_kselftest.sh`, in which each program's own KTAP is nested.

/// Each result line, without its nesting. Fails if a plan is missing or not met.
pub fn results(output: &str) -> Result<Vec<String>, String> {
    // The results still owed by the runner, and by the program that it is running.
    let (mut owed, mut results) = ([None::<usize>; 2], Vec::new());
    for line in output.lines() {
        let (depth, line) = line
            .strip_prefix("# ")
            .map_or((0, line), |nested| (1, nested));
        if let Some(plan) = line.strip_prefix("1..") {
            owed[depth] = Some(plan.parse().map_err(|_| format!("no test ran: {line}"))?);
        } else if line.starts_with("ok ") || line.starts_with("not ok ") {
            if depth == 0 && owed[1].take() != Some(0) {
                return Err(format!("a program did not meet its plan: {line}"));
            }
            let left = owed[depth].and_then(|left| left.checked_sub(1));
            owed[depth] = Some(left.ok_or("a result outside any plan")?);
            results.push(line.into());
        }
    }
    match owed {
        [Some(0), None] if !results.is_empty() => Ok(results),
        _ => Err("the output stops short of its plan".into()),
    }
}

#[track_caller]
pub fn assert_all_pass(output: &str) {
    let results = results(output).unwrap_or_else(|why| panic!("{why}\n{output}"));
    let passed = |line: &String| line.starts_with("ok ") && !line.contains("# SKIP");
    assert!(results.iter().all(passed), "{output}");
}
