package dev.weft.client;

import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;

/** The Reactive Streams TCK on a client of a real broker. */
abstract class PublisherRules<T> extends PublisherVerification<T> {
    Weft weft;

    private LocalBroker broker;

    PublisherRules() {
        super(new TestEnvironment(10_000, 50, 20), 300);
    }

    abstract Publisher<T> publisherOf(Weft client);

    @Override
    public Publisher<T> createPublisher(long elements) {
        return publisherOf(weft);
    }

    @Override
    public Publisher<T> createFailedPublisher() {
        Weft closed = broker.connect();
        closed.close();
        return publisherOf(closed);
    }

    @BeforeClass
    public void startBroker() {
        broker = new LocalBroker();
    }

    @BeforeMethod
    public void connect() {
        weft = broker.connect();
    }

    @AfterMethod(alwaysRun = true)
    public void disconnect() {
        weft.close();
    }

    @AfterClass(alwaysRun = true)
    public void stopBroker() {
        broker.close();
    }
}
