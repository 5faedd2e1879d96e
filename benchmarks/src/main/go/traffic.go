package main

import (
	"bytes"
	"encoding/binary"
	"math/rand"
	"strconv"

	"github.com/nats-io/nats.go"
)

// A stamp is laid out as in the Java MessageSet: two marks, the producer, and the number among its messages.
const (
	startMark = uint64(1) << 62
	endMark   = uint64(1) << 61
	stride    = 1_000_003
	slices    = 256
)

func producerOf(stamp uint64) int { return int(stamp & (endMark - 1) >> 32) }
func numberOf(stamp uint64) int   { return int(uint32(stamp)) }

func markAfter(mark uint64) uint64 {
	if mark == 0 {
		return startMark
	}
	return endMark
}

type kind struct {
	name, group string
	receivers   int
}

var (
	events      = kind{"events", "", 1}
	jobs        = kind{"jobs", "workers", 3}
	calls       = kind{"calls", "workers", 2}
	headerNames = []string{"tenant", "content-type", "trace-id", "origin", "schema", "reply-format"}
)

// The messages of a load. All of a message follows from its stamp.
type traffic struct {
	kind      kind
	producers int
	pattern   string
	subjects  []string
	// A header with no values has a new one in each message.
	values [][]string
	// The largest is last.
	contents []content
}

func oneWay(prefix string, size int) *traffic {
	subject := prefix + ".to1"
	return &traffic{events, 1, subject, []string{subject}, nil, []content{newContent(size)}}
}

// Reads the numbers of the Java Traffic. Goroutines stand for both kinds of thread.
func parseTraffic(prefix string, n []int) *traffic {
	t := &traffic{kind: []kind{events, jobs, calls}[n[0]], producers: n[1]}
	stem := prefix + "." + t.kind.name + "."
	t.pattern = stem + "*"
	for i := 0; i < n[3]; i++ {
		t.subjects = append(t.subjects, stem+strconv.Itoa(i))
	}
	for _, count := range n[5 : 5+n[4]] {
		values := make([]string, count)
		for i := range values {
			values[i] = strconv.FormatUint(hash(uint64(i+1)), 16)
		}
		t.values = append(t.values, values)
	}
	for _, size := range n[5+n[4]:] {
		t.contents = append(t.contents, newContent(size))
	}
	return t
}

func hash(value uint64) uint64          { return value * 0x9E3779B97F4A7C15 }
func index(hash uint64, length int) int { return int(hash >> 32 * uint64(length) >> 32) }

func (t *traffic) subject(stamp uint64) string {
	return t.subjects[(numberOf(stamp)+251*producerOf(stamp))*stride%len(t.subjects)]
}

func (t *traffic) content(stamp uint64) content {
	return t.contents[index(hash(stamp)<<16, len(t.contents))]
}

func (t *traffic) headerValue(header int, stamp uint64) string {
	choice, h := t.values[header], hash(stamp+uint64(header))
	if len(choice) == 0 {
		return strconv.FormatUint(h, 16)
	}
	return choice[index(h, len(choice))]
}

func (t *traffic) headers(stamp uint64) nats.Header {
	headers := nats.Header{}
	for header := range t.values {
		headers.Set(headerNames[header], t.headerValue(header, stamp))
	}
	return headers
}

// Returns the stamp of a message whose payload, subject and first header are right.
func (t *traffic) check(m *nats.Msg) uint64 {
	stamp := t.content(binary.LittleEndian.Uint64(m.Data)).check(m.Data)
	if m.Subject != t.subject(stamp) || len(t.values) > 0 && m.Header.Get(headerNames[0]) != t.headerValue(0, stamp) {
		fail("A message to %s came to %s with the headers %v.", t.subject(stamp), m.Subject, m.Header)
	}
	return stamp
}

// The payloads of one size: a stamp, and a slice of a fixed random table that the stamp chooses.
type content struct {
	size  int
	table []byte
}

func newContent(size int) content {
	table := make([]byte, size+8*slices)
	rand.New(rand.NewSource(int64(size))).Read(table)
	return content{size, table}
}

func (c content) body(stamp uint64) []byte {
	return c.table[stamp%slices*8:][8:c.size]
}

func (c content) write(stamp uint64, buffer []byte) []byte {
	return append(binary.LittleEndian.AppendUint64(buffer[:0], stamp), c.body(stamp)...)
}

func (c content) check(payload []byte) uint64 {
	stamp := binary.LittleEndian.Uint64(payload)
	if !bytes.Equal(payload[8:], c.body(stamp)) {
		fail("Message %d is not what was sent.", numberOf(stamp))
	}
	return stamp
}
