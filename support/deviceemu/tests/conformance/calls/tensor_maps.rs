//! The tensor maps that a driver refuses, and the tensor copies that a card does.

use super::*;
use crate::tensor::copies::tensor_copy;
use crate::tensor::maps::Map;

unsafe fn encoding() {
    start();
    let array = buffer(1 << 16);
    let case = |name: &str, change: fn(&mut Map)| {
        let mut map = Map::default();
        change(&mut map);
        say(name, map.encode(array).map(drop).map_err(|error| error.0));
    };
    case("plain", |_| {});
    case("rank 0", |map| map.sizes.clear());
    case("rank 6", |map| {
        (map.sizes, map.strides) = (vec![16; 6], vec![32; 5]);
        (map.sides, map.steps) = (vec![8; 6], vec![1; 6]);
    });
    case("element 13", |map| map.element = 13);
    case("element 99", |map| map.element = 99);
    case("size 0", |map| map.sizes[1] = 0);
    case("size 2^32", |map| map.sizes[1] = 1 << 32);
    case("size above 2^32", |map| map.sizes[1] = (1 << 32) + 1);
    case("stride 0", |map| map.strides[0] = 0);
    case("stride shorter than a row", |map| map.strides[0] = 16);
    case("stride 200", |map| map.strides[0] = 200);
    case("stride 2^40", |map| map.strides[0] = 1 << 40);
    case("side 0", |map| map.sides[1] = 0);
    case("side 256", |map| map.sides[1] = 256);
    case("side 257", |map| map.sides[1] = 257);
    case("row of 24 bytes", |map| map.sides[0] = 12);
    case("box of 227 KiB", |map| {
        (map.element, map.sides) = (7, vec![256, 227])
    });
    case("box of 228 KiB", |map| {
        (map.element, map.sides) = (7, vec![256, 228])
    });
    case("box of 229 KiB", |map| {
        (map.element, map.sides) = (7, vec![256, 229])
    });
    case("box of 256 KiB", |map| {
        (map.element, map.sides) = (7, vec![256, 256])
    });
    case("step 0", |map| map.steps[0] = 0);
    case("step 8", |map| map.steps[1] = 8);
    case("step 9", |map| map.steps[1] = 9);
    case("interleaved, of rank 2", |map| map.interleave = 1);
    case("interleave 3", |map| map.interleave = 3);
    case("wider than its swizzle", |map| {
        (map.swizzle, map.sides[0]) = (1, 24)
    });
    case("swizzle 4", |map| map.swizzle = 4);
    case("swizzle 9", |map| map.swizzle = 9);
    case("promotion 3", |map| map.promotion = 3);
    case("promotion 4", |map| map.promotion = 4);
    case("fill 2", |map| map.fill = 2);
    case("integers filled with NaNs", |map| {
        (map.element, map.fill) = (1, 1)
    });

    let replace: unsafe extern "C" fn(*mut c_void, u64) -> CUresult =
        exported("cuTensorMapReplaceAddress");
    for (name, address) in [("null", 0), ("odd", array + 8), ("even", array + 16)] {
        let made = Map::default().encode(address);
        say(
            &format!("{name} address"),
            made.map(drop).map_err(|error| error.0),
        );
        let mut map = Map::default().encode(array).unwrap();
        say(
            &format!("moved to {name}"),
            replace((&raw mut map).cast(), address),
        );
    }
}

fn copy(corner: &str, start: u32, loads: bool) {
    super::start();
    let case = tensor_copy("", Map::default(), corner, start, loads);
    say("fails", case.run().is_err());
}

#[test]
fn tensor_maps() {
    check(
        "tensor-maps",
        &[
            ("encoding", encoding),
            ("an odd first coordinate", || copy("3, 0", 0, true)),
            ("a misaligned tile", || copy("0, 0", 64, true)),
            ("a store before the start", || copy("0, -1", 0, false)),
        ],
    );
}
