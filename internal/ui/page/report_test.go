package page

import (
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func TestAFixOfSeveralLinesIsAnInertBlockOfCode(t *testing.T) {
	r := &report.Report{Findings: []report.Finding{
		{ID: "a", Suggestion: "  if a:\n    run(</pre><script>)"},
		{ID: "b", Suggestion: "Check <b>it</b>."},
	}}
	var out strings.Builder
	assert.Equal(t, "error", Report(&out, r, nil, nil), nil)
	assert.Contains(t, out.String(),
		"<p><b>Fix:</b></p><pre class=\"quote\">  if a:\n    run(&lt;/pre&gt;&lt;script&gt;)</pre>",
		"<p><b>Fix:</b> Check &lt;b&gt;it&lt;/b&gt;.</p>")
}
