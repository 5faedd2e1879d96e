package main

import (
	"fmt"
	"sync"
	"time"
)

// Checks that the receivers together get each message once, and each in order for a producer and subject. It times them
// from the first start mark to the last end mark.
type deliveryCheck struct {
	traffic *traffic
	// Closed when every message has come.
	complete chan struct{}

	sync.Mutex
	// For each producer and number, one more than the receiver that got it.
	seen                 [][]byte
	count, sent, ended   int
	startCount, endCount int
	start, end           time.Time
}

func newDeliveryCheck(t *traffic) *deliveryCheck {
	return &deliveryCheck{traffic: t, complete: make(chan struct{}), seen: make([][]byte, t.producers)}
}

func (c *deliveryCheck) accept(receiver int, stamp uint64) {
	producer, number := producerOf(stamp), numberOf(stamp)
	c.Lock()
	defer c.Unlock()
	seen := c.seen[producer]
	for later := number; later < len(seen); later += len(c.traffic.subjects) {
		if later == number && seen[later] != 0 || seen[later] == byte(receiver+1) {
			fail("Message %d of producer %d came twice, or after a later one.", number, producer)
		}
	}
	for len(seen) <= number {
		seen = append(seen, 0)
	}
	seen[number] = byte(receiver + 1)
	c.seen[producer] = seen
	c.count++
	if stamp&endMark != 0 {
		c.ended++
		c.sent += number + 1
		c.endCount, c.end = c.count, time.Now()
	} else if stamp&startMark != 0 && c.start.IsZero() {
		c.startCount, c.start = c.count, time.Now()
	}
	if c.ended == c.traffic.producers && c.count == c.sent {
		close(c.complete)
	}
}

// Waits for the last message, and returns the line of a Java Tally.
func (c *deliveryCheck) tally() string {
	<-c.complete
	c.Lock()
	defer c.Unlock()
	return fmt.Sprintf("%d %d %d", c.count, c.endCount-c.startCount, c.end.Sub(c.start))
}
