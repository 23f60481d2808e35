// The user's function gives a key's bucket.

#user fn bucket(key: T) -> u32

fn bucket_of(key: T) -> u32 { return user_bucket(key); }
