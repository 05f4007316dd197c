//! The program's allocator on Linux: mimalloc for small blocks, and glibc for the rest.
//!
//! A build with little to bake is mostly names and records, for which mimalloc is much quicker. With pictures too, it
//! took 30 to 40 MiB more and was no quicker.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

/// The most bytes of a small block.
const SMALL: usize = 1024;

struct BySize;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

fn owner(size: usize) -> &'static dyn GlobalAlloc {
    if size <= SMALL { &MiMalloc } else { &System }
}

// SAFETY: a block is freed with the size that it has, and so by the allocator that made it.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { owner(layout.size()).alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { owner(layout.size()).alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { owner(layout.size()).dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if (layout.size() <= SMALL) == (size <= SMALL) {
                return owner(size).realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
