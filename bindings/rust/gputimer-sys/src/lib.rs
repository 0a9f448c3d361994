//! Raw declarations of libgputimer. The C headers describe them; the `gputimer` crate is the safe
//! interface.

#![no_std]
#![allow(non_camel_case_types)]

include!("declarations.rs");
