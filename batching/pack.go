package batching

// A Span is the items from Start up to, but not including, End.
type Span struct{ Start, End int }

// Pack cuts a list of sizes into consecutive spans whose sums are at most room.
// An item larger than room gets a span to itself.
func Pack(sizes []int, room int) []Span {
	var spans []Span
	start, sum := 0, 0
	for i, size := range sizes {
		if i > start && sum+size > room {
			spans = append(spans, Span{start, i})
			start, sum = i, 0
		}
		sum += size
	}
	if start < len(sizes) {
		spans = append(spans, Span{start, len(sizes)})
	}
	return spans
}
