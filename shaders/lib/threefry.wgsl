// Threefry-4x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits for each counter and key.
//
// It has no state. Put the seed in the key and whatever names a draw, such as a step and a site, in the counter.

// Two rounds. The first mixes x with y and z with w, and the second x with w and z with y.
fn threefry_rounds(words: vec4u, first: vec2u, second: vec2u) -> vec4u {
    var even = words.xz + words.yw;
    var odd = (((words.yw << first) | (words.yw >> (32u - first))) ^ even).yx;
    even += odd;
    odd = ((odd << second) | (odd >> (32u - second))) ^ even;
    return vec4u(even.x, odd.y, even.y, odd.x);
}

fn threefry(counter: vec4u, key: vec4u) -> vec4u {
    var words = counter + key;
    // The key and its parity word take turns: four of the five are added after every four rounds.
    var schedule = vec4u(key.yzw, 0x1bd11bdau ^ key.x ^ key.y ^ key.z ^ key.w);
    var resting = key.x;
    #loop step in 0..5
    {
        if $step % 2u == 0u {
            words = threefry_rounds(words, vec2u(10u, 26u), vec2u(11u, 21u));
            words = threefry_rounds(words, vec2u(13u, 27u), vec2u(23u, 5u));
        } else {
            words = threefry_rounds(words, vec2u(6u, 20u), vec2u(17u, 11u));
            words = threefry_rounds(words, vec2u(25u, 10u), vec2u(18u, 20u));
        }
        words += schedule + vec4u(0u, 0u, 0u, $step + 1u);
        let leaving = schedule.x;
        schedule = vec4u(schedule.yzw, resting);
        resting = leaving;
    }
    #end
    return words;
}
