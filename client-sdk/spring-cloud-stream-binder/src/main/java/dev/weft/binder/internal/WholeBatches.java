package dev.weft.binder.internal;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.cloud.function.context.config.MessageConverterHelper;
import org.springframework.messaging.Message;
import org.springframework.messaging.converter.MessageConversionException;

/** Fails a list with a payload that cannot be converted. Spring would leave that out, and it would be acknowledged with the rest. */
@AutoConfiguration
final class WholeBatches implements MessageConverterHelper {
    @Override
    public void postProcessBatchMessageOnFailure(Message<?> message, int index) {
        if (message.getHeaders().containsKey(Dispatcher.BATCH)) {
            throw new MessageConversionException(
                    "A payload cannot be converted to the type of the function's list. Correct its sender, or take a List<byte[]>.");
        }
    }
}
