package lenses_test

import (
	"fmt"

	"github.com/lensgate/lensgate/lenses"
)

// A reply is read in spite of the prose around it. One that has no verdict is an error, and never clean.
func ExampleReadReply() {
	reply, err := lenses.ReadReply(`Here is my review: {"verdict": "needs_work",
		"security": "none found", "data_integrity": "none found",
		"findings": [{"severity": "HIGH", "file": "price.py", "line_start": 3, "title": "The tax is added twice"}]}`)
	fmt.Println(reply.Verdict, reply.Findings[0].Severity, reply.Findings[0].Title, err)

	_, err = lenses.ReadReply("Looks good to me!")
	fmt.Println(err != nil)
	// Output:
	// needs_work high The tax is added twice <nil>
	// true
}
