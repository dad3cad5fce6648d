package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/report"
)

const eventVersion = 1

// An Event is one thing that happened to a change. Each kind is a type of its own,
// passed by value. To add one, declare it with these methods and a bind method, and
// list it in kinds.
type Event interface {
	// Kind is the name under which the type is stored.
	Kind() string
	// Stamped says who caused the event, and when.
	Stamped() Stamp
	// Describe returns the event as a line for a person. The caller must make the text safe to print.
	Describe() string

	apply(*State)
}

// kinds lists every type of event.
var kinds = byName(
	kindOf[ReviewStarted](), kindOf[Withdrawn](), kindOf[Pruned](),
	kindOf[FixStarted](), kindOf[FixEnded](), kindOf[Parked](), kindOf[Unparked](), kindOf[Settled](),
	kindOf[Waived](), kindOf[Allowed](), kindOf[Asked](), kindOf[Answered](), kindOf[Recovered](),
	kindOf[ModeSet](), kindOf[Closed](), kindOf[Reopened](), kindOf[Renamed](),
	kindOf[Declared](), kindOf[Oversized](), kindOf[Named](), kindOf[Owned](), kindOf[SignedOff](), kindOf[Unsigned](),
)

// A Stamp is what every event has.
type Stamp struct {
	At      time.Time // if zero, the journal fills it in
	By      string
	Comment int64 // the pull request comment that made the decision
}

// Stamped implements [Event].
func (s Stamp) Stamped() Stamp { return s }

func (s *Stamp) bind(c codec) {
	link(c, &s.At, &c.At)
	link(c, &s.By, &c.By)
	link(c, &s.Comment, &c.Comment)
}

// A Record is an event of any kind as it is stored and printed.
type Record struct {
	Version int       `json:"version"`
	Kind    string    `json:"kind"`
	At      time.Time `json:"at"`
	By      string    `json:"by,omitempty"`
	ID      string    `json:"id,omitempty"`
	Text    string    `json:"text,omitempty"`

	Review  *report.Report `json:"review,omitempty"`
	Job     string         `json:"job,omitempty"`
	Process *Process       `json:"process,omitempty"`

	Finding  string            `json:"finding,omitempty"`
	Title    string            `json:"title,omitempty"`
	File     string            `json:"file,omitempty"`
	Anchor   report.Anchor     `json:"anchor,omitzero"`
	Severity report.Severity   `json:"severity,omitempty"`
	Comment  int64             `json:"comment,omitempty"`
	Until    time.Time         `json:"until,omitzero"`
	Content  string            `json:"content,omitempty"`
	Question string            `json:"question,omitempty"`
	Mode     gate.Mode         `json:"mode,omitempty"`
	Round    int               `json:"round,omitempty"`
	Disputes map[string]string `json:"disputes,omitempty"`
	Before   string            `json:"before,omitempty"`
	After    string            `json:"after,omitempty"`
	Region   string            `json:"region,omitempty"`
	Groups   []regions.Group   `json:"groups,omitempty"`
	Moves    []Move            `json:"moves,omitempty"`
	History  []Span            `json:"history,omitempty"`

	Tracked []report.TrackedFinding `json:"tracked,omitempty"`
}

// Encode returns the record of an event.
func Encode(e Event) Record {
	r := Record{Version: eventVersion, Kind: e.Kind()}
	kinds[r.Kind].encode(e, &r)
	return r
}

// errNewer marks a record that is sound, but was written by a later lensgate.
var errNewer = errors.New("upgrade lensgate")

// decode reads one event. An unknown kind is refused, since it may take back a
// decision that would otherwise stand.
func decode(data []byte) (Event, error) {
	var r Record
	err := json.Unmarshal(data, &r)
	if r.Version > eventVersion {
		return nil, fmt.Errorf("has format %d and this lensgate reads up to %d; %w", r.Version, eventVersion, errNewer)
	}
	if err != nil {
		return nil, err
	}
	lacksOutline := r.Kind == ReviewStarted{}.Kind() && r.Review == nil
	if r.Kind == "" || lacksOutline {
		return nil, errors.New("it is not an event")
	}
	k, known := kinds[r.Kind]
	if !known {
		return nil, fmt.Errorf("is an event of the kind %.40q, which this lensgate does not know; %w", r.Kind, errNewer)
	}
	return k.decode(&r), nil
}

// Events is a list that can be kept outside a journal, as an array of records.
type Events []Event

// MarshalJSON implements [json.Marshaler].
func (events Events) MarshalJSON() ([]byte, error) {
	records := make([]Record, len(events))
	for i, e := range events {
		records[i] = Encode(e)
	}
	return json.Marshal(records)
}

// UnmarshalJSON implements [json.Unmarshaler]. It leaves out an event of a later
// lensgate, so that the others are not lost with it.
func (events *Events) UnmarshalJSON(data []byte) error {
	var records []json.RawMessage
	if err := json.Unmarshal(data, &records); err != nil {
		return err
	}
	*events = nil
	for _, record := range records {
		e, err := decode(record)
		if errors.Is(err, errNewer) {
			continue
		}
		if err != nil {
			return err
		}
		*events = append(*events, e)
	}
	return nil
}

// A codec copies fields between an event and its record. One bind method serves both
// directions, so that the two cannot drift apart.
type codec struct {
	*Record
	decoding bool
}

// link copies one field, in the direction that the codec is working in.
func link[T any](c codec, inEvent, inRecord *T) {
	if c.decoding {
		*inEvent = *inRecord
	} else {
		*inRecord = *inEvent
	}
}

// A kind has the functions that convert between one type of event and its record.
type kind struct {
	name   string
	encode func(Event, *Record)
	decode func(*Record) Event
}

// A binder is a pointer to an event. The bind method needs a pointer, since decoding sets the event's fields.
type binder[E any] interface {
	*E
	bind(codec)
}

func kindOf[E Event, P binder[E]]() kind {
	var zero E
	return kind{
		name: zero.Kind(),
		encode: func(event Event, r *Record) {
			e := event.(E)
			P(&e).bind(codec{Record: r})
		},
		decode: func(r *Record) Event {
			var e E
			P(&e).bind(codec{Record: r, decoding: true})
			return e
		},
	}
}

func byName(list ...kind) map[string]kind {
	named := map[string]kind{}
	for _, k := range list {
		named[k.name] = k
	}
	return named
}

// phrase returns "WHAT by WHO: TEXT", without the parts that are empty.
func phrase(what, by, text string) string {
	var b strings.Builder
	b.WriteString(what)
	if by != "" {
		b.WriteString(" by " + by)
	}
	if text != "" {
		b.WriteString(": " + text)
	}
	return b.String()
}
