// SPDX-License-Identifier: GPL-2.0

use crate::support::lint;

#[test]
fn checkpatch_is_silent() {
    lint::checkpatch("6.18");
}

#[test]
fn clippy_is_silent_on_the_module() {
    lint::module_clippy("6.18");
}
