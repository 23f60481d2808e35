// numbers[i] = the bucket of keys[i], or the last bucket if there is no such bucket.

#use primitives/multisplit/$bucket

#param last_bucket: u32
#read keys: T
#write numbers: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < keys_len() {
        numbers_set(index, min(bucket_of(keys_at(index)), params.last_bucket));
    }
}
