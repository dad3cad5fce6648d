package render

import "strings"

// DetailParts divides a finding's detail. Only what it fences is code.
func DetailParts(detail string) []FixPart { return divide(detail, false) }

// ExactCode is [Inert] for code that may be copied: it keeps the tabs that indent a line.
func ExactCode(code string) string { return strings.Join(exactLines(code), "\n") }
