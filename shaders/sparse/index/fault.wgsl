// The least index at which a check fails. The word starts as 0xffffffff.

#atomic fault: u32

fn report_fault(index: u32) {
    if index < atomicLoad(&fault_data[fault_index(0u)]) {
        atomicMin(&fault_data[fault_index(0u)], index);
    }
}
