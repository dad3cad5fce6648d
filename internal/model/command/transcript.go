package command

import (
	"strings"

	"github.com/lensgate/lensgate/pipeline"
)

// transcript writes a call as one text. The program remembers nothing, so a further
// turn repeats those before it.
func transcript(call pipeline.Call) string {
	var sections []string
	answered := false
	for _, m := range call.Messages {
		switch {
		case m.Role == "assistant":
			answered = true
			sections = append(sections, "## Your earlier reply")
		case answered:
			sections = append(sections, "## The response to your reply")
		}
		sections = append(sections, strings.TrimRight(m.Content, "\n"))
	}
	if call.Schema != "" {
		const request = "## Reply now\n\nPrint one JSON object that fits this schema, and nothing else. Use no tools."
		sections = append(sections, request, strings.TrimSpace(call.Schema))
	}
	return strings.Join(sections, "\n\n") + "\n"
}
