package dev.weft.spring.internal;

import dev.weft.client.Subscribe;
import dev.weft.client.proxy.SubjectTemplate;
import dev.weft.fabric.Text;
import dev.weft.spring.WeftListener;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertyResolver;

/** The attributes of a {@link WeftListener}, resolved and checked against its method. A durable one has no use for the options. */
record ListenerTerms(
        boolean startsPaused,
        SubjectTemplate template,
        Subscribe options,
        int concurrency,
        @Nullable DurableTerms durable) {
    private static final int BLOCKING_REQUESTS = 16;
    private static final int REACTIVE_REQUESTS = 1024;
    private static final int MAX_THREADS_OR_MEMBERS = 1024;
    private static final int MAX_OPEN = 65_536;

    static ListenerTerms of(WeftListener annotation, Signature signature, PropertyResolver properties) {
        SubjectTemplate template = SubjectTemplate.of(resolve(annotation.value(), properties));
        DurableTerms durable =
                DurableTerms.of(annotation, template.pattern(), signature, text -> resolve(text, properties));
        return new ListenerTerms(
                startsPaused(resolve(annotation.autoStartup(), properties)),
                template,
                durable == null
                        ? options(annotation, resolve(annotation.group(), properties), signature)
                        : Subscribe.defaults(),
                concurrency(
                        resolve(annotation.concurrency(), properties),
                        annotation.byKey() && durable == null,
                        signature),
                durable);
    }

    /** Empty if it has none of its own. It is one segment of a URL for Actuator. */
    static String idOf(WeftListener annotation, PropertyResolver properties) {
        String id = resolve(annotation.id(), properties);
        if (!id.matches("[\\p{L}\\p{N}._:$-]{0,255}")) {
            throw new IllegalArgumentException(
                    "Its id is " + Text.quoted(id) + ". Use up to 255 letters, digits and characters of ._:$-");
        }
        return id;
    }

    int members() {
        return options.isByKey() ? concurrency : 1;
    }

    int concurrencyOfMember() {
        return concurrency / members();
    }

    boolean isBroadcast() {
        return durable == null && options.groupName().isEmpty();
    }

    private static String resolve(String text, PropertyResolver properties) {
        if (text.contains("#{")) {
            throw new IllegalArgumentException(
                    Text.quoted(text) + " has an expression, which is not evaluated. Use a ${...} placeholder.");
        }
        try {
            return properties.resolveRequiredPlaceholders(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(e.getMessage() + ". Set that property.", e);
        }
    }

    private static boolean startsPaused(String autoStartup) {
        if (!autoStartup.strip().matches("(?i)true|false")) {
            throw new IllegalArgumentException(
                    "Its autoStartup is " + Text.quoted(autoStartup) + ". Make it true or false.");
        }
        return !Boolean.parseBoolean(autoStartup.strip());
    }

    private static Subscribe options(WeftListener annotation, String group, Signature signature) {
        if (group.isEmpty() != annotation.broadcast()) {
            throw new IllegalArgumentException(
                    "It has "
                            + (group.isEmpty() ? "neither a group nor broadcast" : "both a group and broadcast")
                            + ". Say group = \"name\" for each message to go to one instance, or broadcast = true for it to go to all.");
        }
        if (signature.takesFlux() && (signature.replies() || !signature.isReactive())) {
            throw new IllegalArgumentException("It takes a Flux, so it must return the Mono<Void> that consumes it."
                    + " End the pipeline with then(), or take one request at a time to reply.");
        }
        if (signature.replies() && (annotation.broadcast() || annotation.byKey())) {
            throw new IllegalArgumentException(
                    "It returns a reply, and a request goes to any one responder. Give it only"
                            + " a group, or return void or Mono<Void> to receive publications.");
        }
        if (annotation.broadcast()) {
            if (annotation.byKey()) {
                throw new IllegalArgumentException(
                        "Only a group shares messages by key. Remove byKey, or give a group.");
            }
            return Subscribe.defaults();
        }
        return annotation.byKey() ? Subscribe.group(group).byKey() : Subscribe.group(group);
    }

    private static int concurrency(String text, boolean byKey, Signature signature) {
        if (text.isEmpty()) {
            int forRequests = signature.isReactive() ? REACTIVE_REQUESTS : BLOCKING_REQUESTS;
            return signature.replies() ? forRequests : 1;
        }
        if (signature.takesFlux()) {
            throw new IllegalArgumentException(
                    "It takes a Flux, whose operators set the concurrency. Remove that attribute.");
        }
        int most = signature.isReactive() && !byKey ? MAX_OPEN : MAX_THREADS_OR_MEMBERS;
        int concurrency = text.strip().matches("[0-9]{1,9}") ? Integer.parseInt(text.strip()) : 0;
        if (concurrency < 1 || concurrency > most) {
            throw new IllegalArgumentException(
                    "Its concurrency is " + Text.quoted(text) + ". Make it a number from 1 to " + most + ".");
        }
        return concurrency;
    }
}
