// Usage: jetstream URL streams|values. StockClientsTest says what it must print.
// It keeps to JetStreamContext, since Debian 12's nats.go has no package jetstream.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

const patience = time.Minute

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// refusal gives the code of the API's error with which a call has failed.
func refusal[T any](_ T, err error) any {
	var refused *nats.APIError
	if errors.As(err, &refused) {
		return refused.ErrorCode
	}
	return err
}

func streams(js nats.JetStreamContext) {
	must(js.AddStream(&nats.StreamConfig{Name: "go", Subjects: []string{"go.orders.*"}}))
	for _, order := range [][2]string{{"a", "eu"}, {"b", "us"}, {"a", "eu"}, {"c", "eu"}} {
		id, region := order[0], order[1]
		ack := must(js.Publish("go.orders."+region, []byte(id), nats.MsgId(id)))
		fmt.Println("published", id, ack.Stream, ack.Sequence, ack.Duplicate)
	}
	fmt.Println("stale", refusal(js.Publish("go.orders.eu", []byte("x"), nats.ExpectLastSequence(2))))

	billing := must(js.PullSubscribe("go.orders.*", "billing", nats.AckWait(10*time.Minute)))
	show := func(label string, message *nats.Msg) *nats.Msg {
		about := must(message.Metadata())
		fmt.Println(label, about.Sequence.Stream, message.Subject, string(message.Data), about.NumDelivered)
		return message
	}
	var pulled []*nats.Msg
	for len(pulled) < 3 {
		for _, message := range must(billing.Fetch(3 - len(pulled))) {
			pulled = append(pulled, show("pulled", message))
		}
	}
	check(pulled[0].AckSync())
	check(pulled[1].Nak())
	check(pulled[2].AckSync())
	check(show("again", must(billing.Fetch(1))[0]).AckSync())
	info := must(billing.ConsumerInfo())
	fmt.Println("floor", info.AckFloor.Stream, "unacknowledged", info.NumAckPending, "pending", info.NumPending)

	ordered := must(js.SubscribeSync("go.orders.eu", nats.OrderedConsumer()))
	show("ordered", must(ordered.NextMsg(patience)))
	show("ordered", must(ordered.NextMsg(patience)))
	must(js.Publish("go.orders.eu", []byte("d")))
	show("ordered", must(ordered.NextMsg(patience)))
}

func values(js nats.JetStreamContext) {
	bucket := must(js.CreateKeyValue(&nats.KeyValueConfig{Bucket: "go", History: 5}))
	operations := map[nats.KeyValueOp]string{nats.KeyValuePut: "PUT", nats.KeyValueDelete: "DEL"}
	show := func(label string, entry nats.KeyValueEntry) {
		fmt.Printf("%s %s %d %s '%s'\n", label, entry.Key(), entry.Revision(), operations[entry.Operation()], entry.Value())
	}
	absent := func(key string) bool {
		_, err := bucket.Get(key)
		return errors.Is(err, nats.ErrKeyNotFound)
	}
	fmt.Println("put", must(bucket.PutString("colour", "red")))
	watch := must(bucket.WatchAll())
	fmt.Println("create", must(bucket.Create("size", []byte("small"))), refusal(bucket.Create("size", []byte("large"))))
	fmt.Println("update", must(bucket.Update("colour", []byte("green"), 1)), refusal(bucket.Update("colour", []byte("blue"), 1)))
	show("get", must(bucket.Get("colour")))
	check(bucket.Delete("colour"))
	fmt.Println("deleted", absent("colour"))
	fmt.Println("missing", absent("weight"))
	fmt.Println("keys", strings.Join(must(bucket.Keys()), " "))
	fmt.Println("create", must(bucket.Create("colour", []byte("black"))))
	for _, entry := range must(bucket.History("colour")) {
		show("history", entry)
	}
	for seen := 0; seen < 5; {
		// A nil marks the end of the values that were there at the start.
		if entry := <-watch.Updates(); entry != nil {
			show("watch", entry)
			seen++
		}
	}
}

func main() {
	connection := must(nats.Connect(os.Args[1]))
	defer connection.Close()
	parts := map[string]func(nats.JetStreamContext){"streams": streams, "values": values}
	parts[os.Args[2]](must(connection.JetStream(nats.MaxWait(patience))))
}
