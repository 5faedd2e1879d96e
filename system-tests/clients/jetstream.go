// Usage: jetstream URL streams|values. StockClientsTest says what it must print.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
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

// refusal gives the code of the API's error with which a call has failed.
func refusal[T any](_ T, err error) any {
	var refused *jetstream.APIError
	if errors.As(err, &refused) {
		return refused.ErrorCode
	}
	return err
}

func streams(ctx context.Context, js jetstream.JetStream) {
	stream := must(js.CreateStream(ctx, jetstream.StreamConfig{Name: "go", Subjects: []string{"go.orders.*"}}))
	for _, order := range [][2]string{{"a", "eu"}, {"b", "us"}, {"a", "eu"}, {"c", "eu"}} {
		id, region := order[0], order[1]
		ack := must(js.Publish(ctx, "go.orders."+region, []byte(id), jetstream.WithMsgID(id)))
		fmt.Println("published", id, ack.Stream, ack.Sequence, ack.Duplicate)
	}
	fmt.Println("stale", refusal(js.Publish(ctx, "go.orders.eu", []byte("x"), jetstream.WithExpectLastSequence(2))))

	billing := must(stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "billing", AckWait: 10 * time.Minute}))
	show := func(label string, message jetstream.Msg) jetstream.Msg {
		about := must(message.Metadata())
		fmt.Println(label, about.Sequence.Stream, message.Subject(), string(message.Data()), about.NumDelivered)
		return message
	}
	var pulled []jetstream.Msg
	for message := range must(billing.Fetch(3, jetstream.FetchMaxWait(time.Minute))).Messages() {
		pulled = append(pulled, show("pulled", message))
	}
	check(pulled[0].DoubleAck(ctx))
	check(pulled[1].Nak())
	check(pulled[2].DoubleAck(ctx))
	check(show("again", must(billing.Next(jetstream.FetchMaxWait(time.Minute)))).DoubleAck(ctx))
	info := must(billing.Info(ctx))
	fmt.Println("floor", info.AckFloor.Stream, "unacknowledged", info.NumAckPending, "pending", info.NumPending)

	ordered := must(stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{FilterSubjects: []string{"go.orders.eu"}}))
	messages := must(ordered.Messages())
	defer messages.Stop()
	show("ordered", must(messages.Next()))
	show("ordered", must(messages.Next()))
	must(js.Publish(ctx, "go.orders.eu", []byte("d")))
	show("ordered", must(messages.Next()))
}

func values(ctx context.Context, js jetstream.JetStream) {
	bucket := must(js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: "go", History: 5}))
	operations := map[jetstream.KeyValueOp]string{jetstream.KeyValuePut: "PUT", jetstream.KeyValueDelete: "DEL"}
	show := func(label string, entry jetstream.KeyValueEntry) {
		fmt.Printf("%s %s %d %s '%s'\n", label, entry.Key(), entry.Revision(), operations[entry.Operation()], entry.Value())
	}
	absent := func(key string) bool {
		_, err := bucket.Get(ctx, key)
		return errors.Is(err, jetstream.ErrKeyNotFound)
	}
	fmt.Println("put", must(bucket.PutString(ctx, "colour", "red")))
	watch := must(bucket.WatchAll(ctx))
	fmt.Println("create", must(bucket.Create(ctx, "size", []byte("small"))), refusal(bucket.Create(ctx, "size", []byte("large"))))
	fmt.Println("update", must(bucket.Update(ctx, "colour", []byte("green"), 1)), refusal(bucket.Update(ctx, "colour", []byte("blue"), 1)))
	show("get", must(bucket.Get(ctx, "colour")))
	check(bucket.Delete(ctx, "colour"))
	fmt.Println("deleted", absent("colour"))
	fmt.Println("missing", absent("weight"))
	fmt.Println("keys", strings.Join(must(bucket.Keys(ctx)), " "))
	fmt.Println("create", must(bucket.Create(ctx, "colour", []byte("black"))))
	for _, entry := range must(bucket.History(ctx, "colour")) {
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
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	parts := map[string]func(context.Context, jetstream.JetStream){"streams": streams, "values": values}
	parts[os.Args[2]](ctx, must(jetstream.New(connection)))
}
