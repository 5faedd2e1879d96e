package dev.weft.binder.internal;

import java.time.Duration;
import org.springframework.cloud.stream.binder.BinderSpecificPropertiesProvider;

/** What one binding may set beside Spring Cloud Stream's own properties. */
public final class BindingSettings implements BinderSpecificPropertiesProvider {
    private final ForConsumer consumer = new ForConsumer();

    /** Where a new group begins. */
    public enum StartOffset {
        EARLIEST,
        LATEST
    }

    /** A producer has no settings of its own. */
    public record ForProducer() {}

    /** Named as other binders' are, where they have the like. */
    public static final class ForConsumer {
        private StartOffset startOffset = StartOffset.EARLIEST;
        private boolean enableDlq = true;
        private String dlqName = "";
        private int batchSize = 256;
        private boolean manualAck;
        private boolean earlyAck;
        private Duration ackWait = Duration.ofSeconds(30);

        public StartOffset getStartOffset() {
            return startOffset;
        }

        public void setStartOffset(StartOffset startOffset) {
            this.startOffset = startOffset;
        }

        public boolean isEnableDlq() {
            return enableDlq;
        }

        public void setEnableDlq(boolean enableDlq) {
            this.enableDlq = enableDlq;
        }

        public String getDlqName() {
            return dlqName;
        }

        public void setDlqName(String dlqName) {
            this.dlqName = dlqName;
        }

        public int getBatchSize() {
            return batchSize;
        }

        public void setBatchSize(int batchSize) {
            this.batchSize = batchSize;
        }

        /** Another name for the batch size. */
        public void setPrefetch(int prefetch) {
            batchSize = prefetch;
        }

        public boolean isManualAck() {
            return manualAck;
        }

        public void setManualAck(boolean manualAck) {
            this.manualAck = manualAck;
        }

        public boolean isEarlyAck() {
            return earlyAck;
        }

        public void setEarlyAck(boolean earlyAck) {
            this.earlyAck = earlyAck;
        }

        public Duration getAckWait() {
            return ackWait;
        }

        public void setAckWait(Duration ackWait) {
            this.ackWait = ackWait;
        }
    }

    @Override
    public ForConsumer getConsumer() {
        return consumer;
    }

    @Override
    public ForProducer getProducer() {
        return new ForProducer();
    }
}
