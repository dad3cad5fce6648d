package action

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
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

// finish writes the log, the files, the summary and the outputs. None of that can
// change the decision.
func (j *job) finish(result *hosted.Result) {
	outputs := map[string]string{"decision": string(result.Gate.Decision), "verdict": "", "findings": "0", "blockers": "0"}
	cost, costUnknown := result.Explained.CostUSD, result.Explained.CostUnknown
	var err error
	if r := result.Report; r != nil {
		err = errors.Join(render.Report(j.out, r, "text", false), j.describe(r, outputs), j.write("report/report.html", result.Page))
		outputs["html"] = filepath.Join(j.dir, "report/report.html")
		cost, costUnknown = cost+r.Usage.CostUSD, costUnknown || r.CostUnknown()
	} else {
		j.log("lensgate: %s", result.Title)
		if result.Gate.Decision != "" {
			_, err = fmt.Fprint(j.out, render.Gate(result.Gate, false))
		}
	}
	outputs["cost-usd"], outputs["cost-unknown"] = strconv.FormatFloat(cost, 'f', -1, 64), strconv.FormatBool(costUnknown)
	if !result.Annotated {
		j.annotate(result)
	}
	if _, statErr := os.Stat(filepath.Join(j.dir, stateFile)); statErr == nil {
		outputs["state"] = filepath.Dir(filepath.Join(j.dir, stateFile))
	}
	if outputs["state"]+outputs["report"] != "" {
		outputs["artifact"] = j.artifact()
	}

	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if value := outputs[name]; strings.ContainsAny(value, "\r\n") {
			fmt.Fprintf(&lines, "%s<<%[2]s\n%[3]s\n%[2]s\n", name, rand.Text(), value)
		} else {
			fmt.Fprintf(&lines, "%s=%s\n", name, value)
		}
	}
	err = errors.Join(err, j.appendTo("GITHUB_OUTPUT", lines.String()), j.appendTo("GITHUB_STEP_SUMMARY", result.Markdown(github.MaxJobSummary)))
	if err != nil {
		j.log("warning: not all of the result was written: %v", err)
	}
}

// describe writes a report's files, and adds its outputs.
func (j *job) describe(r *report.Report, outputs map[string]string) error {
	outputs["review-id"], outputs["verdict"] = r.ID, string(r.Verdict)
	for name, n := range map[string]int{
		"findings": len(r.Findings), "blockers": len(r.Blockers()), "files-reviewed": r.Count(report.FileReviewed) + r.Count(report.FileReused),
		"files-skipped": r.Count(report.FileSkipped), "files-failed": r.Count(report.FileFailed),
	} {
		outputs[name] = strconv.Itoa(n)
	}
	for output, format := range map[string]string{"report": "json", "sarif": "sarif"} {
		var data bytes.Buffer
		name := "report/report." + format
		if err := errors.Join(render.Report(&data, r, format, false), j.write(name, data.Bytes())); err != nil {
			return err
		}
		outputs[output] = filepath.Join(j.dir, name)
	}
	return nil
}

func (j *job) write(name string, data []byte) error {
	path := filepath.Join(j.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// appendTo adds to the file that one of the runner's variables names.
func (j *job) appendTo(variable, text string) error {
	path := j.env.Get(variable)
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
func (j *job) annotate(result *hosted.Result) {
	shown, left := map[string]int{}, 0
	for _, a := range result.Annotations() {
		command := strings.Replace(a.Level, "failure", "error", 1)
		if shown[command]++; shown[command] > github.MaxLogNotes {
			left++
			continue
		}
		_, _ = fmt.Fprintf(j.out, "::%s file=%s,line=%d,endLine=%d,title=%s::%s\n",
			command, escapeProperty.Replace(render.Inert(a.Path)), a.Start, a.End, escapeProperty.Replace(a.Title), escapeData.Replace(a.Message))
	}
	if left > 0 {
		j.log("%d more annotations are past what a step may show; they are in the job summary and the report", left)
	}
	if g := result.Gate; g.Decision == report.Hold && shown["error"] == 0 {
		_, _ = fmt.Fprintf(j.out, "::error title=lensgate::%s\n", escapeData.Replace(render.Inert(g.Reasons[0])))
	}
}
