// Usage: client URL NAME. StockClientsTest says what it must print.
package main

import (
	"errors"
	"fmt"
	"os"
	"sort"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	url, name := os.Args[1], os.Args[2]
	connection := must(nats.Connect(url, nats.Name(name), nats.ReconnectWait(100*time.Millisecond),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { fmt.Println("disconnected") }),
		nats.ReconnectHandler(func(again *nats.Conn) {
			check(again.Flush())
			fmt.Println("reconnected")
		})))

	colours := nats.Header{"Colour": {"red", "blue"}}
	news := must(connection.SubscribeSync(name + ".news.*"))
	check(connection.PublishMsg(&nats.Msg{Subject: name + ".news.today", Header: colours, Data: []byte("hello")}))
	message := must(news.NextMsg(time.Minute))
	fmt.Println("message", message.Subject, string(message.Data), strings.Join(message.Header["Colour"], " "))

	taken := make(chan *nats.Msg, 20)
	for member := 0; member < 2; member++ {
		must(connection.ChanQueueSubscribe(name+".jobs", "workers", taken))
	}
	for job := 0; job < 10; job++ {
		check(connection.Publish(name+".jobs", []byte(fmt.Sprint(job))))
	}
	check(connection.Flush())
	var jobs []string
	for len(jobs) < 10 || len(taken) > 0 {
		jobs = append(jobs, string((<-taken).Data))
	}
	sort.Strings(jobs)
	fmt.Println("jobs", strings.Join(jobs, ""))

	reply := must(connection.RequestMsg(&nats.Msg{Subject: "sdk.echo", Header: colours, Data: []byte("ping")}, time.Minute))
	fmt.Println("reply", string(reply.Data), strings.Join(reply.Header["Colour"], " "))
	if _, err := connection.Request("nobody", nil, time.Minute); errors.Is(err, nats.ErrNoResponders) {
		fmt.Println("no responders")
	}

	must(connection.Subscribe(name+".greet", func(request *nats.Msg) { check(request.Respond([]byte("hello " + string(request.Data)))) }))
	must(connection.Subscribe(name+".flood", func(*nats.Msg) {}))
	check(connection.Flush())
	fmt.Println("ready")
	select {}
}
