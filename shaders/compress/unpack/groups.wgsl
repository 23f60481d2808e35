// What unpack/walk and unpack/leap share, as they find where a block's groups start.

#use compress/lib/reader
#use compress/huffman/look_up
#use compress/unpack/cursor

#write cursors: Cursor
#write groups: u32

const PREFIXES = 1u << WALK_BITS;

var<private> cursor: Cursor;

fn group_in_hand() -> u32 {
    return cursor.first_group + cursor.count / GROUP;
}

fn end_of_groups() -> u32 {
    return cursor.first_group + min(cursor.selectors, MOST_GROUPS);
}
