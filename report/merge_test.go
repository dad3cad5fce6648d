package report

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

func at(lens, file string, line int, title string) Finding {
	return Finding{Severity: Medium, File: file, LineStart: line, LineEnd: line, Title: title, Detail: "It fails.",
		Lenses:   []string{lens},
		Evidence: `rows, _ := db.Query("SELECT * FROM users WHERE name = '" + name + "'")`}
}

func TestWhatIsOneFinding(t *testing.T) {
	for _, c := range []struct {
		a, b Finding
		want int
	}{
		{at("x", "a", 5, "SQL injection through name"), at("y", "a", 5, "Query built by string concatenation"), 1},
		{at("x", "a", 5, "Off-by-one in the loop bound"), at("y", "a", 6, "Index runs past the end of the slice"), 1},
		{at("x", "a", 5, "Discount is applied twice"), at("y", "a", 5, "The discount gets applied a second time"), 1},
		{at("x", "a", 5, "Error from Query is ignored"), at("y", "a", 5, "Unchecked error"), 1},
		{at("x", "a", 5, "SQL injection through name"), at("y", "a", 5, "Error from Query is ignored"), 2},
		{at("x", "a", 5, "SQL injection in the users query"), at("y", "a", 5, "The users query has no limit"), 2},
		{at("x", "a", 5, "Missing bounds check"), at("y", "a", 5, "Missing permission check"), 2},
		{at("x", "a", 5, "user may be nil"), at("x", "a", 5, "account may be nil"), 2},
		{at("x", "a", 5, "Same title"), at("y", "b", 5, "Same title"), 2},
		{at("x", "a", 5, "Same title"), at("y", "a", 50, "Same title"), 2},
		{at("x", "a", 5, "Same title"), at("x", "a", 6, "Same title"), 2},
	} {
		if got, _ := Merge([]Finding{c.a, c.b}, Low); len(got) != c.want {
			t.Errorf("%q and %q: %d findings, want %d", c.a.Title, c.b.Title, len(got), c.want)
		}
	}
}

func TestEachStepCountsWhatItRemoves(t *testing.T) {
	nit := at("x", "a", 1, "Taste")
	bare := Finding{Severity: Medium, Title: "Somewhere"}
	blocker := Finding{Severity: High, File: "z"}
	nit.Severity = Nit
	got, tally := Merge([]Finding{nit, bare, blocker, at("x", "b", 1, "Twice"), at("y", "b", 1, "Twice")}, Low)
	if tally != (Tally{Given: 5, Merged: 1, Filtered: 1, Dropped: 1, Kept: 2}) || got[0].Severity != High || got[0].Title == "" {
		t.Errorf("%+v\n%+v", tally, got)
	}
}

func TestMergingAddsUpKeepsBlockersAndIgnoresOrder(t *testing.T) {
	finding := rapid.Custom(func(t *rapid.T) Finding {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		f := at(pick("x", "y", "z"), pick("", "a", "b"), rapid.IntRange(0, 9).Draw(t, "line"),
			pick("", "Nil user", "user is null", "Leak of a file handle", "Wrong total", "The total is wrong"))
		f.Severity = rapid.SampledFrom(append(Severities(), "")).Draw(t, "severity")
		return f
	})
	seeded.Check(t, func(t *rapid.T) {
		given, floor := rapid.SliceOfN(finding, 0, 30).Draw(t, "given"), rapid.SampledFrom(Severities()).Draw(t, "floor")
		kept, n := Merge(given, floor)
		if n.Given != len(given) || n.Kept != len(kept) || n.Given != n.Merged+n.Filtered+n.Dropped+n.Kept {
			t.Fatalf("the tally does not add up: %+v", n)
		}
		for _, f := range given {
			survives := slices.ContainsFunc(kept, func(k Finding) bool {
				return k.File == f.File && k.Severity.rank() <= f.Severity.rank() && slices.Contains(k.Lenses, f.Lenses[0]) &&
					(f.Title == "" || k.Title == f.Title || slices.Contains(k.AlsoTitled, f.Title))
			})
			if f.Severity.Blocks() && !survives {
				t.Fatalf("lost %+v", f)
			}
		}
		if shuffled, _ := Merge(rapid.Permutation(given).Draw(t, "shuffled"), floor); !reflect.DeepEqual(shuffled, kept) {
			t.Fatalf("the order mattered:\n%+v\n%+v", kept, shuffled)
		}
	})
}

func TestDecodeRefusesWhatItCannotVouchFor(t *testing.T) {
	for _, text := range []string{
		``, `{}`, `null`, `{"schema_version": 1, "id": "x"}`, `{"schema_version": 2, "id": "x", "verdict": "clean"}`,
	} {
		if _, err := Decode([]byte(text)); err == nil {
			t.Errorf("read %q", text)
		}
	}
	data, _ := json.Marshal(Report{SchemaVersion: 1, ID: "x", Verdict: Clean})
	if r, err := Decode(data); err != nil || r.Findings == nil {
		t.Errorf("%s: %+v, %v", data, r, err)
	}
}
