//! Fuzzes [`rp_fuzz::arrays`].

#![cfg_attr(fuzzing, no_main)]

rp_fuzz::target!(arrays);
