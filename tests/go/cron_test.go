package tests

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/robfig/cron/v3"

	"reckon"
)

// The zones' rules are settled for the years under test, so the two time zone databases need not be the same release.
var (
	ordinaryZones = []string{"UTC", "Europe/Zurich", "Europe/London", "America/New_York", "America/Los_Angeles",
		"Australia/Sydney", "Australia/Adelaide", "Asia/Kolkata", "Asia/Kathmandu", "Asia/Tokyo", "Pacific/Kiritimati"}
	// Here the clocks change at midnight, off the hour or by other than an hour, and robfig/cron goes wrong.
	awkwardZones = []string{"Africa/Cairo", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Pacific/Chatham"}
)

const (
	runsCompared = 10
	// Runs are compared for this long, which keeps within robfig/cron's five years of searching.
	horizon = 370 * 24 * time.Hour
)

type question struct {
	Cron     string    `json:"cron"`
	ISOWeek  string    `json:"isoWeek"`
	Location string    `json:"location"`
	After    time.Time `json:"after"`
}

func TestNextRunsAgreeWithRobfig(t *testing.T) {
	random, runs := generator{rand.New(rand.NewPCG(1, 1))}, 0
	for range 3000 {
		q := random.question(ordinaryZones)
		ours, theirs := q.ours(t), q.robfig(t)
		if !slices.EqualFunc(ours, theirs, time.Time.Equal) {
			t.Fatalf("%+v\nreckon %v\nrobfig %v", q, ours, theirs)
		}
		runs += len(ours)
	}
	if runs < 15000 {
		t.Errorf("only %d runs were compared", runs)
	}
}

func TestWhereRobfigDisagreesTheWallClockSidesWithReckon(t *testing.T) {
	random, disagreements := generator{rand.New(rand.NewPCG(2, 2))}, 0
	for range 1000 {
		q := random.question(awkwardZones)
		if ours := q.ours(t); !slices.EqualFunc(ours, q.robfig(t), time.Time.Equal) {
			disagreements++
			if wanted := q.byWallClock(t); !slices.EqualFunc(ours, wanted, time.Time.Equal) {
				t.Fatalf("%+v\nreckon     %v\nwall clock %v", q, ours, wanted)
			}
		}
	}
	t.Logf("%d disagreements", disagreements)
	if disagreements == 0 {
		t.Error("no question met a difference that the manual lists")
	}
}

func TestTheSameExpressionsAreRefused(t *testing.T) {
	random, refused := generator{rand.New(rand.NewPCG(3, 3))}, 0
	const questions = 5000
	for range questions {
		q := random.question(ordinaryZones)
		q.Cron = random.damaged(q.Cron)
		_, ours := q.call(t)
		if _, theirs := parse(q.Cron); (ours == nil) != (theirs == nil) {
			t.Fatalf("%q\nreckon %v\nrobfig %v", q.Cron, ours, theirs)
		}
		var refusal *reckon.Error
		if errors.As(ours, &refusal) && refusal.Code == reckon.InvalidRequest {
			refused++
		} else if got, wanted := q.ours(t), q.robfig(t); !slices.EqualFunc(got, wanted, time.Time.Equal) {
			t.Fatalf("%+v\nreckon %v\nrobfig %v", q, got, wanted)
		}
	}
	if refused < questions/10 || refused > questions*9/10 {
		t.Errorf("%d of %d were refused, so one side was hardly tested", refused, questions)
	}
}

// parse takes robfig/cron's panic on a zone prefix with nothing after it as a refusal.
func parse(expression string) (schedule cron.Schedule, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return cron.ParseStandard(expression)
}

func (q question) call(t *testing.T) (json.RawMessage, error) {
	request, err := json.Marshal(q)
	if err != nil {
		t.Fatal(err)
	}
	return reckon.Call(t.Context(), "upgrade.nextRuns", request)
}

func (q question) ours(t *testing.T) []time.Time {
	var result struct{ Runs []time.Time }
	response, err := q.call(t)
	if err = errors.Join(err, json.Unmarshal(response, &result)); err != nil {
		t.Fatalf("%+v: %v", q, err)
	}
	return slices.DeleteFunc(result.Runs, q.isPastHorizon)
}

func (q question) robfig(t *testing.T) (runs []time.Time) {
	schedule, location := q.parsed(t)
	_, isCalendar := schedule.(*cron.SpecSchedule)
	for at := q.After.In(location); len(runs) < runsCompared; {
		next := schedule.Next(at)
		// It answers "never" with the year 1, and in an awkward zone it can go back in time.
		if !next.After(at) || q.isPastHorizon(next) {
			break
		}
		if at = next; q.isInWeek(at) {
			runs = append(runs, at)
			continue
		}
		for isCalendar && !q.isInWeek(at.Add(time.Hour)) && !q.isPastHorizon(at) {
			at = at.Add(time.Hour)
		}
	}
	return runs
}

// byWallClock looks at the clock every minute. Of robfig/cron it uses only the parsed fields.
func (q question) byWallClock(t *testing.T) (runs []time.Time) {
	schedule, location := q.parsed(t)
	fields := schedule.(*cron.SpecSchedule)
	zone := fields.Location
	if zone == time.Local {
		zone = location
	}
	has := func(field uint64, value int) bool { return field>>value&1 == 1 }
	const star = 63
	at := q.After.Truncate(time.Minute).Add(time.Minute)
	for ; len(runs) < runsCompared && !q.isPastHorizon(at); at = at.Add(time.Minute) {
		clock := at.In(zone)
		if !has(fields.Minute, clock.Minute()) || !has(fields.Hour, clock.Hour()) || !has(fields.Month, int(clock.Month())) {
			continue
		}
		day, weekday := has(fields.Dom, clock.Day()), has(fields.Dow, int(clock.Weekday()))
		if (day && weekday || (day || weekday) && !has(fields.Dom|fields.Dow, star)) && q.isInWeek(at.In(location)) {
			runs = append(runs, at)
		}
	}
	return runs
}

func (q question) parsed(t *testing.T) (cron.Schedule, *time.Location) {
	schedule, cronErr := parse(q.Cron)
	location, zoneErr := time.LoadLocation(q.Location)
	if err := errors.Join(cronErr, zoneErr); err != nil {
		t.Fatalf("%+v: %v", q, err)
	}
	return schedule, location
}

func (q question) isPastHorizon(at time.Time) bool { return at.Sub(q.After) > horizon }

func (q question) isInWeek(at time.Time) bool {
	_, week := at.ISOWeek()
	return q.ISOWeek == "" || q.ISOWeek == []string{"@even", "@odd"}[week%2] || q.ISOWeek == strconv.Itoa(week)
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) question(zones []string) question {
	q := question{Cron: g.expression(), Location: g.pick(zones...)}
	q.ISOWeek = g.pick("", "", "", "@odd", "@even", strconv.Itoa(1+g.IntN(53)))
	zone := q.Location
	if g.IntN(6) == 0 {
		zone = g.pick(zones...)
		q.Cron = g.pick("TZ=", "CRON_TZ=") + zone + " " + q.Cron
	}
	const fourYears = 4 * 365 * 24 * time.Hour
	q.After = time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(g.Int64N(int64(fourYears))))
	// Half of the questions begin shortly before the clocks change.
	location, _ := time.LoadLocation(zone)
	if _, change := q.After.In(location).ZoneBounds(); change.Year() > 2020 && change.Year() < 2026 && g.IntN(2) == 0 {
		q.After = change.UTC().Add(-time.Duration(g.IntN(1<<g.IntN(13))) * time.Minute)
	}
	return q
}

func (g generator) expression() string {
	if g.IntN(12) == 0 {
		return g.pick("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly",
			"@every 36h", "@every 7h30m0.5s", "@every 1000h")
	}
	months := strings.Fields("jan FEB Mar apr may jun jul aug sep oct nov dec")
	weekdays := strings.Fields("sun MON Tue wed thu fri sat")
	// Clocks change in the small hours.
	hours := g.pick(g.field(0, 23, 2, nil), g.field(0, 3, 1, nil))
	return strings.Join([]string{
		g.field(0, 59, 1, nil), hours, g.field(1, 31, 6, nil), g.field(1, 12, 7, months), g.field(0, 6, 5, weekdays),
	}, " ")
}

// field is a plain star in so many tenths of the cases.
func (g generator) field(least, most, starTenths int, names []string) string {
	if g.IntN(10) < starTenths {
		return g.pick("*", "*", "?")
	}
	spell := func(value int) string {
		if names != nil && g.IntN(2) == 0 {
			return names[value-least]
		}
		return strconv.Itoa(value)
	}
	items := make([]string, 1+g.IntN(3))
	for i := range items {
		from := least + g.IntN(most-least+1)
		span, step := spell(from)+"-"+spell(from+g.IntN(most-from+1)), "/"+strconv.Itoa(1+g.IntN(most))
		items[i] = g.pick(spell(from), spell(from), span, span+step, spell(from)+step, "*"+step)
	}
	return strings.Join(items, ",")
}

// damaged inserts or replaces one character. It leaves a zone's name alone, whose case matters only on some file
// systems, and an interval, which could become too short to follow for a year.
func (g generator) damaged(expression string) string {
	start := 0
	if strings.Contains(expression, "TZ=") {
		start = strings.Index(expression, " ") + 1
	}
	if strings.Contains(expression, "@every") {
		return g.pick("TZ=UTC", "@every", "@every 1d", " "+expression, expression+" ")
	}
	at := start + g.IntN(len(expression)-start)
	return expression[:at] + g.pick("", " ", "\t", "\u00a0", "*", "?", "-", "/", "+", "0", "7", "9", "L", "#", "@", "1,") +
		expression[at+g.IntN(2):]
}
