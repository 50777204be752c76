//! Fuzzes [`rp_fuzz::table`].

#![cfg_attr(fuzzing, no_main)]

rp_fuzz::target!(table);
