package render

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	gosarif "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// stored is a report in format 1. It must open in every later version.
func stored(t *testing.T) *report.Report {
	data, err := os.ReadFile("testdata/report.json")
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func rendered(t *testing.T, r *report.Report, format string) string {
	var b strings.Builder
	if err := Report(&b, r, format, false); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestFormatsMatchTheirGoldenFiles(t *testing.T) {
	for _, format := range Formats {
		got, path := rendered(t, stored(t), format), "testdata/report."+format
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); got != string(want) {
			t.Errorf("%s differs; if that is meant, run go test ./internal/ui/render -update:\n%s", path, got)
		}
	}
}

// officialSchema is OASIS's, which go-sarif carries as a constant but applies only
// to its own types, after any field that it does not know has been dropped.
func officialSchema(t *testing.T) *jsonschema.Schema {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/schema.go")
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.Split(string(source), "`")[1]))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err == nil {
		err = compiler.AddResource("sarif.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

func TestSARIFFitsTheOfficialSchema(t *testing.T) {
	schema, odd := officialSchema(t), stored(t)
	odd.Findings = []report.Finding{{Title: "No place"}, {Title: "Odd place", File: "//a b/größe\t[id]:%.go", LineStart: 9, LineEnd: 2}}
	for _, r := range []*report.Report{stored(t), odd, {}} {
		text := rendered(t, r, "sarif")
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%v\n%s", err, text)
		}
		open := slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return f.Waived || f.Refuted() })
		if log, err := gosarif.FromString(text); err != nil || len(log.Runs[0].Results) != len(open) {
			t.Errorf("another reader fails on it: %v", err)
		}
	}
	if schema.Validate(map[string]any{"version": "2.1.0", "runs": []any{map[string]any{}}}) == nil {
		t.Error("the schema accepts a run with no tool")
	}
}

func TestSARIFHasWhatCodeScanningNeeds(t *testing.T) {
	r := &report.Report{
		Files:   []report.File{{Path: "gone.go", Kind: "deleted"}, {Path: "a.go", Kind: "modified"}},
		Waivers: []report.Waiver{{Finding: "waived"}, {Finding: "lapsed"}},
		Findings: []report.Finding{
			{ID: "whole"}, {ID: "file", File: "b.go"}, {ID: "lapsed", File: "b.go", LineStart: 4}, {ID: "waived", File: "b.go", Waived: true},
			{ID: "refuted", File: "b.go", Check: &report.Check{Result: report.Refuted}},
		},
	}
	log, err := gosarif.FromString(rendered(t, r, "sarif"))
	if err != nil {
		t.Fatal(err)
	}
	var alerts []string
	for _, result := range log.Runs[0].Results {
		at := result.Locations[0].PhysicalLocation
		alerts = append(alerts, fmt.Sprint(result.PartialFingerprints["primaryLocationLineHash"], " ", *at.ArtifactLocation.URI, ":", *at.Region.StartLine))
	}
	assert.Equal(t, "alerts", strings.Join(alerts, ", "), "whole:1 a.go:1, file:1 b.go:1, lapsed:1 b.go:4")
	assert.Contains(t, *log.Runs[0].Tool.Driver.Rules[0].Help.Text, "waive it")
}
