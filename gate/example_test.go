package gate_test

import (
	"fmt"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/report"
)

// Where a review is required, content that has none is held until a person accepts that very content.
func ExampleDecide() {
	policy := gate.Policy{Mode: gate.Separate, Lenses: []string{"correctness"}}
	change := gate.Subject{Content: "first", Files: []report.File{{Path: "price.py", Digest: "1"}}}
	var history gate.History
	fmt.Println(gate.Decide(policy, change, history, time.Now()).Decision)

	history.Overrides = []gate.Override{{Content: "first", By: "the release manager", Reason: "the site is down"}}
	fmt.Println(gate.Decide(policy, change, history, time.Now()).Decision)

	change.Content = "second"
	fmt.Println(gate.Decide(policy, change, history, time.Now()).Decision)
	// Output:
	// hold
	// pass
	// hold
}
