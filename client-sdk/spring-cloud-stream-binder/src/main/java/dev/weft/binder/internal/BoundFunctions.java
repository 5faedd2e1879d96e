package dev.weft.binder.internal;

import dev.weft.binder.internal.BindingSettings.ForConsumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.function.context.FunctionCatalog;
import org.springframework.cloud.function.context.catalog.SimpleFunctionRegistry.FunctionInvocationWrapper;
import org.springframework.cloud.stream.function.BindableFunctionProxyFactory;

/** Checks that a group's way of acknowledging suits the function behind its binding. */
record BoundFunctions(FunctionCatalog catalog, ObjectProvider<BindableFunctionProxyFactory> factories) {
    /** Throws an {@link IllegalArgumentException} if messages would be lost unasked, or never be acknowledged. */
    void requireFitting(String binding, ForConsumer settings) {
        for (BindableFunctionProxyFactory factory : factories) {
            if (factory.isFunctionExist() && factory.getInputs().contains(binding)) {
                FunctionInvocationWrapper function = catalog.lookup(factory.getFunctionDefinition());
                if (function != null) {
                    check(function, factory, binding, settings);
                }
            }
        }
    }

    private static void check(
            FunctionInvocationWrapper function,
            BindableFunctionProxyFactory factory,
            String binding,
            ForConsumer settings) {
        boolean hasTuples =
                factory.getInputs().size() > 1 || factory.getOutputs().size() > 1;
        // Spring feeds all of these through a Flux, even one that takes a plain value and returns a Mono.
        boolean isReactive = hasTuples || function.isInputTypePublisher() || function.isOutputTypePublisher();
        if (isReactive && !settings.isManualAck() && !settings.isEarlyAck()) {
            throw new IllegalArgumentException(
                    "Its function is reactive, so Spring cannot tell when a message's work is done."
                            + " Under spring.cloud.stream.weft.bindings." + binding
                            + ".consumer, set manual-ack=true and acknowledge"
                            + " each message yourself, or early-ack=true if a stop or a crash may lose some.");
        }
        if (settings.isManualAck()
                && !hasTuples
                && !function.isComposed()
                && !function.isRoutingFunction()
                && !function.isInputTypeMessage()) {
            throw new IllegalArgumentException("It has manual-ack, and its function cannot see the header "
                    + Dispatcher.DELIVERY + ". Take a Message, or a Flux of them.");
        }
    }
}
