package report_test

import (
	"fmt"

	"github.com/lensgate/lensgate/report"
)

// Two lenses that report one defect make one finding, at the higher of their severities.
func ExampleMerge() {
	found := report.Finding{File: "db.py", LineStart: 7, LineEnd: 7, Title: "The query is built from user input"}
	first, second := found, found
	first.Severity, first.Lenses = report.Medium, []string{"correctness"}
	second.Severity, second.Lenses = report.High, []string{"security"}

	merged, _ := report.Merge([]report.Finding{first, second}, report.Low)
	fmt.Println(len(merged), merged[0].Severity, len(merged[0].Lenses))
	// Output: 1 high 2
}
