package batching_test

import (
	"fmt"

	"github.com/lensgate/lensgate/batching"
)

// Files stay whole and in order. One that is too large gets a batch to itself.
func ExamplePack() {
	files := []string{"a.go", "b.go", "large.go", "c.go"}
	tokens := []int{300, 500, 1500, 200}
	for _, batch := range batching.Pack(tokens, 1000) {
		fmt.Println(files[batch.Start:batch.End])
	}
	// Output:
	// [a.go b.go]
	// [large.go]
	// [c.go]
}
