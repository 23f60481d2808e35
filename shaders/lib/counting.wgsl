// `workgroup_scan` as a running sum of u32 counts.

#use scalar/u32 T=Count t=count
#use lib/op/sum T=Count t=count
#use lib/workgroup_scan_$lanes V=Count op=op v=count BYTES=4u
