package collect

import (
	"strings"

	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/report"
)

// Warnings names the files of the ledger that may have been misread, those with one cause together.
func (c *Change) Warnings() (warnings []string) {
	var causes []string
	files := map[string][]string{}
	for _, row := range c.Ledger {
		cause := c.File(row.Path).Warning
		skippedAnyway := row.Status == report.FileSkipped && !strings.HasPrefix(row.Reason, "binary")
		if cause == "" || skippedAnyway {
			continue
		}
		if files[cause] == nil {
			causes = append(causes, cause)
		}
		files[cause] = append(files[cause], row.Path)
	}
	for _, cause := range causes {
		verb := " is "
		if len(files[cause]) > 1 {
			verb = " are "
		}
		warnings = append(warnings, shorten.List(files[cause])+verb+cause)
	}
	return warnings
}
