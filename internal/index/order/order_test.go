package order

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/report"
)

func someHunks(t *rapid.T) (hunks []Hunk) {
	symbols := rapid.SliceOfNDistinct(rapid.Map(rapid.IntRange(0, 14), func(n int) Symbol {
		return Symbol{ID: fmt.Sprint(n), Name: fmt.Sprint("S", n), Reach: n % 4}
	}), 0, 2, func(s Symbol) string { return s.ID })
	for i := range rapid.IntRange(0, 25).Draw(t, "hunks") {
		file := rapid.IntRange(0, 7).Draw(t, "file")
		hunks = append(hunks, Hunk{
			Placement: report.Placement{File: fmt.Sprint("f", file), Index: i, Reason: map[int]string{5: "no index"}[file]},
			Defines:   symbols.Draw(t, "defines"), Uses: symbols.Draw(t, "uses"), Implements: symbols.Draw(t, "implements"),
			Test: file == 0, Generated: file == 6,
		})
	}
	return hunks
}

type position struct{ group, step, nth int }

func positions(t *rapid.T, o *report.Order) map[int]position {
	at := map[int]position{}
	for g, group := range o.Groups {
		for _, step := range group.Steps {
			for _, h := range step.Hunks {
				if _, twice := at[h.Index]; twice || h.Reason == "" {
					t.Fatalf("%+v is placed twice, or with no reason", h)
				}
				at[h.Index] = position{g, step.Number, len(at)}
			}
		}
	}
	return at
}

func TestEveryHunkIsPlacedOnce(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		hunks := someHunks(t)
		if o := Of(hunks, nil); len(positions(t, o)) != len(hunks) || o.Count.Placed != len(hunks) || o.Count.Hunks != len(hunks) {
			t.Fatalf("%d hunks: %+v", len(hunks), o)
		}
	})
}

func TestNoUsePrecedesItsDefinitionOutsideACycle(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		hunks := someHunks(t)
		n := len(hunks)
		needs, reaches := make([][]bool, n), make([][]bool, n)
		for i, user := range hunks {
			for _, definer := range hunks {
				ranked := !user.Generated && !definer.Generated && user.Reason+definer.Reason == ""
				needs[i] = append(needs[i], ranked && slices.ContainsFunc(slices.Concat(user.Uses, user.Implements), func(s Symbol) bool {
					return slices.Contains(definer.Defines, s) && !slices.Contains(user.Defines, s)
				}))
			}
			reaches[i] = slices.Clone(needs[i])
		}
		for k := range n {
			for i := range n {
				for j := range n {
					reaches[i][j] = reaches[i][j] || reaches[i][k] && reaches[k][j]
				}
			}
		}
		at := positions(t, Of(hunks, nil))
		for i := range n {
			for j := range n {
				cycle := reaches[j][i]
				if needs[i][j] && (at[i].group != at[j].group || cycle && at[i].step != at[j].step || !cycle && at[i].nth < at[j].nth) {
					t.Fatalf("hunk %d at %v needs hunk %d at %v", i, at[i], j, at[j])
				}
			}
		}
	})
}

func TestTheOrderOfTheInputDoesNotMatter(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		hunks := someHunks(t)
		if a, b := Of(hunks, nil), Of(rapid.Permutation(hunks).Draw(t, "shuffled"), nil); !reflect.DeepEqual(a, b) {
			t.Fatalf("%+v\n%+v", a, b)
		}
	})
}

func TestLargerGroupsComeFirstAndThenThoseThatReachFurther(t *testing.T) {
	hunk := func(file, defines string, reach int, uses ...Symbol) Hunk {
		return Hunk{Placement: report.Placement{File: file}, Defines: []Symbol{{defines, defines, reach}}, Uses: uses}
	}
	var titles []string
	for _, g := range Of([]Hunk{hunk("a", "Near", 1), hunk("b", "Far", 9), hunk("c", "User", 0, Symbol{"Pair", "Pair", 1}), hunk("d", "Pair", 1), {}}, nil).Groups {
		titles = append(titles, g.Title)
	}
	if want := []string{"Pair", "Far", "Near", "unranked"}; !slices.Equal(titles, want) {
		t.Errorf("got %v, want %v", titles, want)
	}
}
