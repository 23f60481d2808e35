// Long work is split between launches, each of which takes these steps.

#param first_step: u32
#param end_step: u32
