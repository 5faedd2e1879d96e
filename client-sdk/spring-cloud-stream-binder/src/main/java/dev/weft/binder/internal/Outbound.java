package dev.weft.binder.internal;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.Text;
import dev.weft.spring.SpringHeaders;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.MessageHandlingException;
import org.springframework.messaging.support.ErrorMessage;

/** Sends a binding's messages, and returns when each is stored. */
record Outbound(
        Weft weft,
        WeftOptions options,
        Provisioner provisioner,
        String subject,
        @Nullable MessageChannel errors) implements MessageHandler {
    /** The client's own timeout comes first, unless this is the thread that would signal it. */
    private static final int TIMEOUTS = 3;

    @Override
    public void handleMessage(Message<?> message) {
        try {
            store(payloadOf(message));
        } catch (ExecutionException e) {
            throw failure(message, Objects.requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure(message, e);
        } catch (TimeoutException | IllegalArgumentException e) {
            throw failure(message, e);
        }
    }

    /** A reactive function sends from whatever thread it is on, and Reactor's own refuse to block. */
    private void store(Payload payload) throws ExecutionException, InterruptedException, TimeoutException {
        CompletableFuture<?> stored = provisioner
                .storing(subject, weft.streams().publish(subject, payload))
                .toFuture();
        try {
            stored.get(TIMEOUTS * options.publishTimeout().toMillis(), TimeUnit.MILLISECONDS);
        } finally {
            stored.cancel(false);
        }
    }

    private MessageHandlingException failure(Message<?> message, Throwable cause) {
        var failure = new MessageHandlingException(
                message,
                "A message to " + Text.quoted(subject) + " is not known to be stored. "
                        + Objects.requireNonNullElse(cause.getMessage(), cause.toString()),
                cause);
        if (errors != null) {
            errors.send(new ErrorMessage(failure, message));
        }
        return failure;
    }

    private static Payload payloadOf(Message<?> message) {
        Object body = message.getPayload();
        if (!(body instanceof byte[] || body instanceof String)) {
            throw new IllegalArgumentException("Its payload is a "
                    + body.getClass().getName() + ". Turn use-native-encoding off, or send bytes or text.");
        }
        Payload payload = body instanceof byte[] bytes ? Payload.of(bytes) : Payload.of((String) body);
        Map<String, String> headers = SpringHeaders.write(message.getHeaders());
        String key = PartitionKeys.of(message.getHeaders());
        if (key != null) {
            headers.put(Payload.KEY, key);
        }
        return payload.withHeaders(headers);
    }
}
