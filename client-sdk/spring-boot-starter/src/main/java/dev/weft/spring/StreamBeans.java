package dev.weft.spring;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Internal;
import dev.weft.fabric.Text;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import reactor.core.publisher.Mono;

/** What a {@link StreamSpec} bean does to its stream. */
@Internal
public final class StreamBeans {
    private static final Log LOG = LogFactory.getLog(Weft.class);

    private StreamBeans() {}

    /** Adds the bean's stream, or gives it the bean's settings. */
    public static Mono<StreamInfo> declare(Weft weft, StreamSpec bean) {
        return weft.streams()
                .add(bean)
                .onErrorResume(
                        error -> error instanceof WeftException refusal && refusal.reason() == Reason.CONFLICT,
                        conflict -> weft.streams()
                                .info(bean.name())
                                .onErrorMap(
                                        WeftException.class,
                                        error -> error.reason() == Reason.NO_STREAM ? conflict : error)
                                .flatMap(present -> change(weft, present, bean)));
    }

    /** A bean with one replica, which is the default, leaves those that an operator has added. */
    static StreamSpec settingsFor(StreamSpec bean, StreamSpec present) {
        return bean.replicas() == 1 && present.replicas() > 1
                ? bean.withSync(true).withReplicas(present.replicas())
                : bean;
    }

    private static Mono<StreamInfo> change(Weft weft, StreamInfo present, StreamSpec bean) {
        StreamSpec old = present.spec();
        StreamSpec wanted = settingsFor(bean, old);
        return wanted.equals(old)
                ? Mono.just(present)
                : weft.streams()
                        .declare(wanted)
                        .doOnNext(changed -> LOG.warn(Text.printable(
                                "The stream " + bean.name() + " has been given the settings of its bean. It was " + old
                                        + ", and is " + wanted + ".")));
    }
}
