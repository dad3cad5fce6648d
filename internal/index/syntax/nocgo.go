//go:build !cgo

package syntax

// TreeSitter is whether this build can read languages other than Go.
const TreeSitter = false

func grammars() []*Language { return nil }
