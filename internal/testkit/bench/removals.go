package main

import (
	"fmt"
	"strings"
)

// removals runs the rule for removed symbols on merged work, where it should all but never fire.
func (b *bench) removals() {
	c := b.clone()
	commits, high, medium := 0, 0, 0
	for commit := range strings.FieldsSeq(c.git("rev-list", "--first-parent", "--min-parents=1", "--max-count=150", "HEAD")) {
		cmd := c.lensgate("review", "--model", "none", "--dry-run", "--format", "json", "--range", commit+"~1..."+commit)
		out, err := cmd.Output()
		if err != nil {
			continue // The change is past a limit, or its objects are missing.
		}
		commits++
		for _, f := range decode(out).Findings {
			if !strings.HasSuffix(f.Title, "still referenced") {
				continue
			}
			if f.Severity.Blocks() {
				high++
			} else {
				medium++
			}
			fmt.Printf("  %.8s %s %s:%d: %s\n", commit, f.Severity, f.File, f.LineStart, f.Title)
		}
	}
	fmt.Printf("%d merged changes: %d high and %d medium findings\n", commits, high, medium)
}
