// Ends one step with each site's reactions, and begins the next with each particle's hops. Either can be left out.
// Particles move from a range of sites of the slab `before`, which are left empty, to the array `after`.
//
// A workgroup owns a range of sites. It lists those that have work, gives one invocation to each of them, and then one to
// each of their particles, so that neither empty sites nor uneven counts leave invocations idle.
// Traffic: one word read for an empty site, and about three more accesses for each particle.

#write before: u32
#use lattice/lib/clear
#use lattice/lib/hop
#use lattice/lib/react

#param first_site: u32
#param end_site: u32
// A quad is four sites in a row. An invocation looks at this many, from 1 to 8.
#param quads: u32
#param reacts: u32
// Whether an empty site can gain particles.
#param has_sources: u32

const MAY_BE_PART = $part;
const QUEUE = 3u * WORKGROUP;
// The most particles in a site that is handled in registers.
const FEW = 5u;
const NO_PARTICLE = 0xffffffffu;

// The sites that have work are busy. They are counted in `listed`, and then taken a workgroup's worth at a time.
var<workgroup> listed: atomic<u32>;
var<workgroup> busy_count: u32;
var<workgroup> busy_sites: array<u32, WORKGROUP>;
// x  bits 0..16 the site's x, bits 16..32 its y
// y  bits 0..16 the site's z, bits 16..32 its replicate
var<workgroup> busy_places: array<vec2u, WORKGROUP>;
var<workgroup> queued: atomic<u32>;
// The particles that are about to hop:
// bits  0..8   the invocation that holds its site
// bits  8..22  its species
// bits 22..32  its ordinal among the site's particles of that species
var<workgroup> queue: array<u32, QUEUE>;

fn queue_entry(lane: u32, species: u32, ordinal: u32) -> u32 {
    return lane | (species << 8u) | (ordinal << 22u);
}

// The quick way, which most sites take. If the site has few particles and its draw shows that nothing reacts, this
// queues them and returns true.
fn pass_quiet_site(lane: u32, site: u32, head: u32, place: vec4u, region: u32) -> bool {
    let count = head_count(head);
    var words = vec2u();
    if count >= 2u {
        words.x = before_at(slot_word(params.sites, site, 1u));
    }
    if count >= 4u {
        words.y = before_at(slot_word(params.sites, site, 3u));
    }
    let later = vec4u(words.x, words.x >> 16u, words.y, words.y >> 16u) & vec4u(0x3fffu);
    let earliest = (head_sum(head) - later.x - later.y - later.z - later.w) & 0x3fffu;
    let species = array(earliest, later.x, later.y, later.z, later.w);

    var chance = source_chance(region);
    #for k in 0..5
    if $k < count {
        let own = traits_of(species[$k]);
        chance += own.single_chance + own.pair_chance * (count - 1u) / 2u;
    }
    #end
    if count > FEW {
        return false;
    }
    if params.reacts != 0u && chance > 0u {
        if draw(place, FOR_REACTION, 0u).y >> 8u < chance {
            return false;
        }
    }
    let first = atomicAdd(&queued, count);
    let fits = first + count <= QUEUE;
    #for k in 0..5
    if $k < count && first + $k < QUEUE {
        var ordinal = 0u;
        #for earlier in 0..$k
        ordinal += u32(species[$earlier] == species[$k]);
        #end
        queue[first + $k] = select(NO_PARTICLE, queue_entry(lane, species[$k], ordinal), fits);
    }
    #end
    return fits;
}

// The general way: fires the site's reactions and queues its particles. Those that find no room in the queue hop at once.
fn pass_any_site(lane: u32, site: u32, head: u32, place: vec4u, region: u32) {
    var contents: Contents;
    var entries: Entries;
    var walk = start_walk(site, head);
    while walk.left > 0u {
        change(&contents, &entries, walk_on(&walk), 1u, 1u);
    }
    if params.reacts != 0u {
        react(&contents, &entries, place, region);
        hold(&contents, &entries, place, region);
    }
    var total = 0u;
    for (var index = 0u; index < contents.len; index++) {
        total += entry_count(entries[index]);
    }
    let too_many = max(total, head_count(head)) > MOST_PARTICLES;
    if too_many || contents.overfull {
        report(select(TOO_MANY_SPECIES, TOO_MANY_PARTICLES, too_many), params.step_low, site);
        return;
    }
    let first = atomicAdd(&queued, total);
    var index = 0u;
    var ordinal = 0u;
    for (var at = first; at < first + total; at++) {
        let entry = entries[index];
        if at < QUEUE {
            queue[at] = queue_entry(lane, entry_species(entry), ordinal);
        } else {
            hop(place, entry_species(entry), ordinal);
        }
        ordinal = select(ordinal + 1u, 0u, ordinal + 1u == entry_count(entry));
        index += u32(ordinal == 0u);
    }
}

fn quad_start(group: u32, lane: u32, quad: u32) -> u32 {
    return select(0u, params.first_site, MAY_BE_PART) + 4u * ((group * params.quads + quad) * WORKGROUP + lane);
}

// A bit for each of an invocation's sites that has work.
fn find_busy(group: u32, lane: u32) -> u32 {
    var busy = 0u;
    #loop quad in 0..8
    if $quad < params.quads {
        let start = quad_start(group, lane, $quad);
        #for k in 0..4
        busy |= u32(before_at(start + $k) != 0u && start + $k < params.end_site) << (4u * $quad + $k);
        #end
    }
    #end
    for (var bit = 0u; bit < 4u * params.quads * params.has_sources * params.reacts; bit++) {
        let site = quad_start(group, lane, bit / 4u) + bit % 4u;
        busy |= u32(site < params.end_site && source_chance(region_at(place_of(site).xyz)) != 0u) << bit;
    }
    return busy;
}

fn run(group: u32, lane: u32) {
    if lane == 0u {
        atomicStore(&listed, 0u);
        if group == 0u {
            before_set(node_word(params.sites, 0u), 0u);
        }
    }
    var busy = find_busy(group, lane);
    workgroupBarrier();
    var position = 0u;
    if busy != 0u {
        position = atomicAdd(&listed, countOneBits(busy));
    }
    workgroupBarrier();
    if lane == 0u {
        busy_count = atomicLoad(&listed);
    }
    let count = workgroupUniformLoad(&busy_count);

    for (var done = 0u; done < count; done += WORKGROUP) {
        while busy != 0u && position < done + WORKGROUP {
            let bit = firstTrailingBit(busy);
            busy_sites[position - done] = quad_start(group, lane, bit / 4u) + bit % 4u;
            busy &= busy - 1u;
            position++;
        }
        if lane == 0u {
            atomicStore(&queued, 0u);
        }
        workgroupBarrier();
        if done + lane < count {
            let site = busy_sites[lane];
            let head = before_at(site);
            let place = place_of(site);
            let region = region_at(place.xyz);
            busy_places[lane] = place.xz | (place.yw << vec2u(16u));
            if !pass_quiet_site(lane, site, head, place, region) {
                pass_any_site(lane, site, head, place, region);
            }
            clear_site(site, head_count(head));
        }
        workgroupBarrier();
        let particles = min(atomicLoad(&queued), QUEUE);
        for (var at = lane; at < particles; at += WORKGROUP) {
            let entry = queue[at];
            if entry != NO_PARTICLE {
                let packed = busy_places[entry & 0xffu];
                let place = vec4u(packed.x, packed.x >> 16u, packed.y, packed.y >> 16u) & vec4u(0xffffu);
                hop(place, (entry >> 8u) & 0x3fffu, entry >> 22u);
            }
        }
        workgroupBarrier();
    }
    if count > 0u {
        check_loops(params.step_low, quad_start(group, 0u, 0u));
    }
}
