package dev.weft.binder.internal;

import dev.weft.binder.internal.BindingSettings.ForConsumer;
import dev.weft.binder.internal.BindingSettings.ForProducer;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.stream.binder.AbstractMessageChannelBinder;
import org.springframework.cloud.stream.binder.BinderSpecificPropertiesProvider;
import org.springframework.cloud.stream.binder.ConsumerProperties;
import org.springframework.cloud.stream.binder.ExtendedConsumerProperties;
import org.springframework.cloud.stream.binder.ExtendedProducerProperties;
import org.springframework.cloud.stream.binder.ExtendedPropertiesBinder;
import org.springframework.cloud.stream.config.BindingServiceProperties;
import org.springframework.cloud.stream.provisioning.ConsumerDestination;
import org.springframework.cloud.stream.provisioning.ProducerDestination;
import org.springframework.integration.core.MessageProducer;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.util.StringUtils;

/** Binds channels to durable streams. A destination is a subject, and a group is a named consumer. */
final class WeftBinder
        extends AbstractMessageChannelBinder<
                ExtendedConsumerProperties<ForConsumer>, ExtendedProducerProperties<ForProducer>, Provisioner>
        implements ExtendedPropertiesBinder<MessageChannel, ForConsumer, ForProducer> {
    private final Weft weft;
    private final WeftOptions options;
    private final Settings settings;
    private final BoundFunctions functions;
    private final Map<ConsumerDestination, Inbound> inbounds = Collections.synchronizedMap(new IdentityHashMap<>());

    WeftBinder(Weft weft, WeftOptions options, Settings settings, BoundFunctions functions, Provisioner provisioner) {
        super(new String[0], provisioner);
        this.weft = weft;
        this.options = options;
        this.settings = settings;
        this.functions = functions;
    }

    /** Mistakes are thrown here, where they stop the start. Those of the binding itself are only logged, and tried again. */
    @Override
    public ForConsumer getExtendedConsumerProperties(String binding) {
        ForConsumer own = settings.binding(binding).getConsumer();
        BindingServiceProperties all = getBindingServiceProperties();
        for (String destination : StringUtils.commaDelimitedListToStringArray(all.getBindingDestination(binding))) {
            check(
                    binding,
                    () -> terms(destination.strip(), all.getGroup(binding), all.getConsumerProperties(binding), own));
            check(binding, () -> provisioningProvider.update(destination.strip()));
        }
        if (StringUtils.hasText(all.getGroup(binding))) {
            check(binding, () -> functions.requireFitting(binding, own));
        }
        return own;
    }

    @Override
    public ForProducer getExtendedProducerProperties(String binding) {
        BindingServiceProperties all = getBindingServiceProperties();
        check(binding, () -> Subjects.requireSubject(all.getBindingDestination(binding)));
        check(binding, () -> provisioningProvider.update(all.getBindingDestination(binding)));
        PartitionKeys.noteIn(all.getProducerProperties(binding));
        return settings.binding(binding).getProducer();
    }

    @Override
    public String getDefaultsPrefix() {
        return Settings.DEFAULTS;
    }

    @Override
    public Class<? extends BinderSpecificPropertiesProvider> getExtendedPropertiesEntryClass() {
        return BindingSettings.class;
    }

    @Override
    protected MessageHandler createProducerMessageHandler(
            ProducerDestination destination,
            ExtendedProducerProperties<ForProducer> properties,
            @Nullable MessageChannel errors) {
        return new Outbound(weft, options, provisioningProvider, destination.getName(), errors);
    }

    @Override
    protected MessageProducer createConsumerEndpoint(
            ConsumerDestination destination,
            @Nullable String group,
            ExtendedConsumerProperties<ForConsumer> properties) {
        var inbound = new Inbound(
                weft,
                options,
                provisioningProvider,
                terms(destination.getName(), group, properties, properties.getExtension()),
                Retries.of(this, properties),
                registerErrorInfrastructure(destination, group, properties).getErrorChannel());
        inbounds.put(destination, inbound);
        return inbound;
    }

    @Override
    protected void afterUnbindConsumer(
            ConsumerDestination destination,
            @Nullable String group,
            ExtendedConsumerProperties<ForConsumer> properties) {
        inbounds.remove(destination);
    }

    /** In place of one that throws the error back. What becomes of the message does not depend on the handlers. */
    @Override
    protected MessageHandler getErrorMessageHandler(
            ConsumerDestination destination,
            @Nullable String group,
            ExtendedConsumerProperties<ForConsumer> properties) {
        return error -> {};
    }

    @Override
    protected Map<String, Object> doGetAdditionalConfigurationProperties(String name) {
        return Map.of();
    }

    /** Why inputs that are running get no messages. */
    Map<String, String> troubles() {
        var troubles = new TreeMap<String, String>();
        synchronized (inbounds) {
            inbounds.values().forEach(inbound -> inbound.tellTrouble(troubles));
        }
        return troubles;
    }

    private InboundTerms terms(String pattern, @Nullable String group, ConsumerProperties common, ForConsumer own) {
        String name = group == null || group.isBlank() ? "" : group;
        BindingServiceProperties all = getBindingServiceProperties();
        Set<String> destinations = all.getBindings().entrySet().stream()
                .filter(binding -> name.equals(binding.getValue().getGroup()))
                .map(binding -> Objects.requireNonNullElse(binding.getValue().getDestination(), binding.getKey()))
                .flatMap(list -> Stream.of(StringUtils.tokenizeToStringArray(list, ",")))
                .collect(Collectors.toSet());
        return new InboundTerms(pattern, name, destinations, common, own);
    }

    private static void check(String binding, Runnable check) {
        try {
            check.run();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "The binding " + Text.quoted(binding) + " cannot be used. " + e.getMessage(), e);
        }
    }
}
