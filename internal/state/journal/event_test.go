package journal

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// fill gives a value, and each field of a struct, something other than zero.
func fill(v reflect.Value, name string) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2026, 1, len(name), 0, 0, 0, 0, time.UTC)))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), v.Type().Field(i).Name)
		}
	case v.Kind() == reflect.String:
		v.SetString(name)
	case v.CanInt():
		v.SetInt(int64(len(name)))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		data, _ := json.Marshal(v.Interface()) // A report writes its nil lists as empty ones.
		_ = json.Unmarshal(data, v.Interface())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case v.Kind() == reflect.Map:
		v.Set(reflect.ValueOf(map[string]string{"key": name}))
	}
}

func TestEveryFieldOfEveryEventIsStored(t *testing.T) {
	for name, k := range kinds {
		v := reflect.New(reflect.TypeOf(k.decode(&Record{}))).Elem()
		fill(v, name)
		data, err := json.Marshal(Encode(v.Interface().(Event)))
		assert.Equal(t, name, err, nil)
		again, err := decode(data)
		if err != nil || !reflect.DeepEqual(again, v.Interface()) {
			t.Errorf("%+v came back as %+v, %v", v.Interface(), again, err)
		}
	}
}

func TestTheRecordsOfTheFirstReleaseKeepTheirFormAndWords(t *testing.T) {
	for _, c := range []struct{ kind, fields, words string }{
		{"withdrawn", `"id":"r"`, "review r was withdrawn"},
		{"pruned", `"id":"r"`, "the report of review r was pruned"},
		{"fix", `"id":"f","process":{"machine":"m","pid":7},"round":2`, "fix round 2 started"},
		{"fix_ended", `"id":"f","text":"no","round":2,"disputes":{"a":"b"}`, "fix round 2 ended: no; disputes a: b"},
		{"parked", "", "parked: the fix rounds are used up"},
		{"unparked", `"by":"Ann","text":"go"`, "unparked by Ann: go"},
		{"settled", "", "the fix rounds ended with no blocker left"},
		{"waiver", `"by":"Ann","text":"ok","finding":"a","title":"T","file":"f","comment":3`, "waiver of a (T) by Ann: ok"},
		{"override", `"by":"Ann","text":"ok","comment":3,"content":"c"`, "override by Ann: ok"},
		{"question", `"question":"Q"`, "question: Q"},
		{"answer", `"by":"Ann","text":"A","question":"Q"`, `answer by Ann to "Q": A`},
		{"mode", `"by":"Ann","mode":"separate"`, "mode by Ann: separate"},
		{"closed", `"by":"Ann"`, "closed by Ann"},
		{"reopened", `"by":"Ann"`, "reopened by Ann"},
		{"walkthrough", `"content":"c"`, "walkthrough of 0 group(s) filed"},
		{"walkthrough_refused", `"text":"big","content":"c"`, "walkthrough refused: big"},
		{"region_named", `"text":"N","region":"r"`, "region r named: N"},
		{"region_owned", `"by":"Ann","text":"O","region":"r"`, "region r given an owner by Ann: O"},
		{"sign_off", `"by":"Ann","text":"ok","content":"h","region":"r"`, "region r signed off by Ann: ok"},
		{"unsign", `"region":"r"`, "region r unsigned"},
	} {
		stored := fmt.Sprintf(`{"version":1,"kind":%q,"at":"2026-01-02T03:04:05Z",%s`, c.kind, c.fields)
		stored = strings.TrimSuffix(stored, ",") + "}"
		e, err := decode([]byte(stored))
		if err != nil {
			t.Fatal(err)
		}
		again, _ := json.Marshal(Encode(e))
		assert.Equal(t, "record", string(again), stored)
		assert.Equal(t, "words", e.Describe(), c.words)
	}
}

func TestAListOfEventsLeavesOutAnUnknownKind(t *testing.T) {
	var events Events
	err := json.Unmarshal([]byte(`[{"version":1,"kind":"new","finding":"a"},{"version":1,"kind":"closed"}]`), &events)
	if err != nil || !reflect.DeepEqual(events, Events{Closed{}}) {
		t.Errorf("%+v, %v", events, err)
	}
}
