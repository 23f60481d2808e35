// A scan from one array into another.

#read_packed source: T
#write_packed output: T
