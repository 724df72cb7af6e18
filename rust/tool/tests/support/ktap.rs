// SPDX-License-Identifier: GPL-2.0

//! Reads the output of `run_kselftest.sh`, in which each program's own KTAP is nested.

/// Each result line, without its nesting. Fails if a plan is missing or not met.
pub fn results(output: &str) -> Result<Vec<String>, String> {
    let (mut owed, mut results) = (Vec::<usize>::new(), Vec::new());
    for line in output.lines() {
        let line = line.trim_start_matches("# ");
        if let Some(plan) = line.strip_prefix("1..") {
            owed.push(plan.parse().map_err(|_| format!("no test ran: {line}"))?);
        } else if line.starts_with("ok ") || line.starts_with("not ok ") {
            let is_outermost = line.contains(" selftests: ");
            while owed.len() > 1 && owed.last() == Some(&0) {
                owed.pop();
            }
            if is_outermost && owed.len() > 1 {
                return Err(format!("a program stopped short of its plan: {line}"));
            }
            let left = owed
                .last_mut()
                .filter(|left| **left > 0)
                .ok_or("a result outside any plan")?;
            *left -= 1;
            results.push(line.into());
        }
    }
    match owed.iter().sum::<usize>() {
        0 if !results.is_empty() => Ok(results),
        _ => Err("the output stops short of its plan".into()),
    }
}

#[track_caller]
pub fn assert_all_pass(output: &str) {
    let results = results(output).unwrap_or_else(|why| panic!("{why}\n{output}"));
    let passed = |line: &String| line.starts_with("ok ") && !line.contains("# SKIP");
    assert!(results.iter().all(passed), "{output}");
}
