// The benchmark's worker on nats.go. It takes the orders of the Java Worker, and makes the same checks.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	patience = 25 * time.Second
	// Like the JVMs' young generation: a small heap is not collected many times a second.
	heapGrowthPercent = 800
)

type worker struct {
	prefix, url string
	connection  *nats.Conn
	// Each subscribed pattern has the run that its receivers now serve.
	runs map[string]*atomic.Pointer[deliveryCheck]
	run  *deliveryCheck
}

// The arguments are a prefix for subjects and the server's URL.
func main() {
	if os.Args[1] == "--version" {
		fmt.Println(nats.Version)
		return
	}
	// The server needs cores too, and idle threads of this process would spin on them.
	runtime.GOMAXPROCS(max(1, runtime.NumCPU()/2))
	debug.SetGCPercent(heapGrowthPercent)
	w := &worker{prefix: os.Args[1], url: os.Args[2], runs: map[string]*atomic.Pointer[deliveryCheck]{}}
	w.connection = w.connect()
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		words := strings.Fields(orders.Text())
		var numbers []int
		for _, word := range words[1:] {
			numbers = append(numbers, must(strconv.Atoi(word)))
		}
		fmt.Println("answer " + w.obey(words[0], numbers))
		if words[0] == "LISTEN" {
			go func(run *deliveryCheck) { fmt.Println("answer " + run.tally()) }(w.run)
		}
	}
}

func (w *worker) obey(order string, n []int) string {
	switch order {
	case "ECHO":
		must(w.connection.Subscribe(w.prefix+".echo", func(m *nats.Msg) { check(m.Respond(m.Data)) }))
		check(w.connection.Flush())
	case "GREET":
		w.greet()
	case "PING":
		return w.pingPong(newContent(n[0]), time.Duration(n[1]), time.Duration(n[2]))
	case "LISTEN":
		w.consume(oneWay(w.prefix, n[0]))
	case "STREAM":
		return w.produce(oneWay(w.prefix, n[0]), time.Duration(n[1]), time.Duration(n[2]))
	case "CONSUME":
		w.consume(parseTraffic(w.prefix, n))
	case "PRODUCE":
		return w.produce(parseTraffic(w.prefix, n[2:]), time.Duration(n[0]), time.Duration(n[1]))
	case "TALLY":
		return w.run.tally()
	default:
		fail("The Go client has no order %s.", order)
	}
	return ""
}

// There are no pings, which a stopped process would miss.
func (w *worker) connect() *nats.Conn {
	return must(nats.Connect(w.url, nats.NoReconnect(), nats.NoEcho(), nats.Timeout(patience),
		nats.PingInterval(24*time.Hour),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { check(err) }),
		nats.ClosedHandler(func(*nats.Conn) { fail("The NATS server closed a connection.") })))
}

func (w *worker) greet() {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := w.connection.Request(w.prefix+".echo", nil, time.Second); err == nil {
			return
		}
	}
	fail("The far side did not answer.")
}

func (w *worker) pingPong(c content, leadIn, duration time.Duration) string {
	subject, buffer := w.prefix+".echo", make([]byte, c.size)
	var trips strings.Builder
	var total, timed uint64
	var elapsed time.Duration
	start := time.Now()
	for sent := time.Duration(0); sent < leadIn+duration; total++ {
		if c.check(must(w.connection.Request(subject, c.write(total, buffer), patience)).Data) != total {
			fail("Request %d got the reply to another.", total)
		}
		now := time.Since(start)
		if now >= leadIn {
			timed++
			elapsed += now - sent
			trips.WriteString(" " + strconv.Itoa(int(now-sent)) + " 1")
		}
		sent = now
	}
	return fmt.Sprintf("%d %d %d%s", total, timed, elapsed, trips.String())
}

// NATS has no back pressure, so the pending limits are lifted.
func (w *worker) consume(t *traffic) {
	w.run = newDeliveryCheck(t)
	if present, subscribed := w.runs[t.pattern]; subscribed {
		present.Store(w.run)
		return
	}
	present := new(atomic.Pointer[deliveryCheck])
	present.Store(w.run)
	w.runs[t.pattern] = present
	for i := 0; i < t.kind.receivers; i++ {
		receiver, own := i, w.connect()
		subscription := must(own.QueueSubscribe(t.pattern, t.kind.group, func(m *nats.Msg) {
			run := present.Load()
			run.accept(receiver, run.traffic.check(m))
			if m.Reply != "" {
				check(m.Respond(m.Data))
			}
		}))
		check(subscription.SetPendingLimits(-1, -1))
		check(own.Flush())
	}
}

func (w *worker) produce(t *traffic, leadIn, duration time.Duration) string {
	var dueMark atomic.Uint64
	counts := make(chan int)
	for id := 0; id < t.producers; id++ {
		go func(next uint64) {
			// The client has copied the payload when a call returns.
			buffer := make([]byte, t.contents[len(t.contents)-1].size)
			for lastMark := uint64(0); lastMark != endMark; next++ {
				stamp := next
				if dueMark.Load() != lastMark {
					lastMark = markAfter(lastMark)
					stamp |= lastMark
				}
				w.send(t, stamp, buffer)
			}
			counts <- numberOf(next)
		}(uint64(id) << 32)
	}
	time.Sleep(leadIn)
	dueMark.Store(startMark)
	time.Sleep(duration)
	dueMark.Store(endMark)
	sent := 0
	for id := 0; id < t.producers; id++ {
		sent += <-counts
	}
	check(w.connection.FlushTimeout(patience))
	return strconv.Itoa(sent)
}

func (w *worker) send(t *traffic, stamp uint64, buffer []byte) {
	subject, payload := t.subject(stamp), t.content(stamp).write(stamp, buffer)
	if len(t.values) == 0 {
		check(w.connection.Publish(subject, payload))
	} else if m := (&nats.Msg{Subject: subject, Header: t.headers(stamp), Data: payload}); t.kind != calls {
		check(w.connection.PublishMsg(m))
	} else if t.content(stamp).check(must(w.connection.RequestMsg(m, patience)).Data) != stamp {
		fail("A request got the reply to another.")
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fail("NATS: %v", err)
	}
}

func fail(format string, values ...any) {
	fmt.Printf("failed "+format+"\n", values...)
	os.Exit(1)
}
