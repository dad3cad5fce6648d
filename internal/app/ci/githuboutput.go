package ci

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/ui/render"
	"github.com/lensgate/lensgate/report"
)

// HandOver writes the files, the annotations, the summary and the outputs. None of that can
// change the decision.
func (s *GitHubStep) HandOver(result *hosted.Result, log io.Writer) error {
	outputs := map[string]string{"decision": string(result.Gate.Decision), "verdict": "", "findings": "0", "blockers": "0"}
	cost, costUnknown := result.Explained.CostUSD, result.Explained.CostUnknown
	var err error
	r := result.Report
	if r != nil {
		err = errors.Join(s.writeReport(r, outputs), s.Write("report/report.html", result.Page))
		outputs["html"] = filepath.Join(s.Dir, "report/report.html")
		cost += r.Usage.CostUSD
		costUnknown = costUnknown || r.CostUnknown()
	}
	outputs["cost-usd"] = strconv.FormatFloat(cost, 'f', -1, 64)
	outputs["cost-unknown"] = strconv.FormatBool(costUnknown)
	if !result.Annotated {
		annotate(log, result)
	}
	if _, statErr := os.Stat(filepath.Join(s.Dir, GitHubStateFile)); statErr == nil {
		outputs["state"] = filepath.Dir(filepath.Join(s.Dir, GitHubStateFile))
	}
	if outputs["state"] != "" || outputs["report"] != "" {
		outputs["artifact"] = s.Artifact
	}
	return errors.Join(
		err,
		s.appendTo("GITHUB_OUTPUT", formatOutputs(outputs)),
		s.appendTo("GITHUB_STEP_SUMMARY", result.Markdown(github.MaxJobSummary)),
	)
}

// formatOutputs returns the text for GITHUB_OUTPUT. A value of several lines ends at a random word, which it cannot imitate.
func formatOutputs(outputs map[string]string) string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		value := outputs[name]
		if strings.ContainsAny(value, "\r\n") {
			fmt.Fprintf(&lines, "%s<<%[2]s\n%[3]s\n%[2]s\n", name, rand.Text(), value)
		} else {
			fmt.Fprintf(&lines, "%s=%s\n", name, value)
		}
	}
	return lines.String()
}

// writeReport writes a report's files, and adds its outputs.
func (s *GitHubStep) writeReport(r *report.Report, outputs map[string]string) error {
	outputs["review-id"], outputs["verdict"] = r.ID, string(r.Verdict)
	for name, n := range map[string]int{
		"findings": len(r.Findings), "blockers": len(r.Blockers()),
		"files-reviewed": r.Count(report.FileReviewed) + r.Count(report.FileReused),
		"files-skipped":  r.Count(report.FileSkipped), "files-failed": r.Count(report.FileFailed),
	} {
		outputs[name] = strconv.Itoa(n)
	}
	for output, format := range map[string]string{"report": "json", "sarif": "sarif"} {
		var data bytes.Buffer
		name := "report/report." + format
		if err := errors.Join(render.Report(&data, r, format, false), s.Write(name, data.Bytes())); err != nil {
			return err
		}
		outputs[output] = filepath.Join(s.Dir, name)
	}
	return nil
}

// Write makes a file in the step's folder.
func (s *GitHubStep) Write(name string, data []byte) error {
	path := filepath.Join(s.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// appendTo adds to the file that one of the runner's variables names.
func (s *GitHubStep) appendTo(variable, text string) error {
	path := s.env.Get(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotate stands in for a check run, with workflow commands.
func annotate(log io.Writer, result *hosted.Result) {
	shown, left := map[string]int{}, 0
	for _, a := range result.Annotations() {
		command := strings.Replace(a.Level, "failure", "error", 1)
		shown[command]++
		if shown[command] > github.MaxLogNotes {
			left++
			continue
		}
		_, _ = fmt.Fprintf(log, "::%s file=%s,line=%d,endLine=%d,title=%s::%s\n",
			command, escapeProperty.Replace(render.Inert(a.Path)), a.Start, a.End,
			escapeProperty.Replace(a.Title), escapeData.Replace(a.Message))
	}
	if left > 0 {
		_, _ = fmt.Fprintf(log, "%d more annotations are past what a step may show; "+
			"they are in the job summary and the report\n", left)
	}
	g := result.Gate
	if g.Decision == report.Hold && shown["error"] == 0 {
		_, _ = fmt.Fprintf(log, "::error title=lensgate::%s\n", escapeData.Replace(render.Inert(g.Reasons[0])))
	}
}
