package dev.weft.fabric.libfabric;

/**
 * What is used of libfabric's headers, on 64-bit Linux. A nested interface has the offsets of the struct of its name. A test has
 * the C compiler compare every number here with the headers.
 */
final class Abi {
    static final long FI_MSG = 1L << 1;
    static final long FI_RMA = 1L << 2;
    static final long FI_READ = 1L << 8;
    static final long FI_RECV = 1L << 10;
    static final long FI_SEND = 1L << 11;
    static final long FI_REMOTE_READ = 1L << 12;
    static final long FI_SOURCE = 1L << 57;
    static final long FI_CONTEXT2 = 1L << 52;
    static final long FI_RX_CQ_DATA = 1L << 56;
    static final long FI_CONTEXT = 1L << 59;

    static final int FI_MR_BASIC = 1;
    static final int FI_MR_LOCAL = 1 << 2;
    static final int FI_MR_VIRT_ADDR = 1 << 4;
    static final int FI_MR_ALLOCATED = 1 << 5;
    static final int FI_MR_PROV_KEY = 1 << 6;
    static final int FI_SOCKADDR = 1;
    static final int FI_SOCKADDR_IN = 2;
    static final int FI_SOCKADDR_IN6 = 3;
    static final int FI_SOCKADDR_IB = 4;
    static final int FI_EP_RDM = 3;
    static final int FI_THREAD_DOMAIN = 3;
    static final int FI_PROGRESS_MANUAL = 2;
    static final int FI_RM_ENABLED = 2;
    static final int FI_CQ_FORMAT_MSG = 2;
    static final int FI_ENABLE = 6;
    static final int FI_EAGAIN = 11;
    static final int FI_EAVAIL = 259;

    private Abi() {}

    interface FiInfo {
        int NEXT = 0;
        int CAPS = 8;
        int MODE = 16;
        int ADDR_FORMAT = 24;
        int TX_ATTR = 72;
        int RX_ATTR = 80;
        int EP_ATTR = 88;
        int DOMAIN_ATTR = 96;
        int FABRIC_ATTR = 104;
    }

    interface FiTxAttr {
        int INJECT_SIZE = 40;
    }

    interface FiRxAttr {
        int SIZE = 48;
    }

    interface FiEpAttr {
        int TYPE = 0;
        int MAX_MSG_SIZE = 16;
    }

    interface FiDomainAttr {
        int NAME = 8;
        int THREADING = 16;
        int DATA_PROGRESS = 24;
        int RESOURCE_MGMT = 28;
        int MR_MODE = 36;
    }

    interface FiFabricAttr {
        int NAME = 8;
        int PROV_NAME = 16;
    }

    interface FiAvAttr {
        int COUNT = 8;
        int SIZEOF = 48;
    }

    interface FiCqAttr {
        int SIZE = 0;
        int FORMAT = 16;
        int SIZEOF = 40;
    }

    interface FiCqMsgEntry {
        int OP_CONTEXT = 0;
        int LEN = 16;
        int SIZEOF = 24;
    }

    interface FiCqErrEntry {
        int OP_CONTEXT = 0;
        int ERR = 56;
        int SIZEOF = 80;
    }

    interface Fid {
        int OPS = 16;
    }

    interface FiOps {
        int CLOSE = 8;
        int BIND = 16;
        int CONTROL = 24;
    }

    interface FidFabric {
        int OPS = 24;
    }

    interface FiOpsFabric {
        int DOMAIN = 8;
    }

    interface FidDomain {
        int OPS = 24;
        int MR = 32;
    }

    interface FiOpsDomain {
        int AV_OPEN = 8;
        int CQ_OPEN = 16;
        int ENDPOINT = 24;
    }

    interface FiOpsMr {
        int REG = 8;
    }

    interface FidMr {
        int MEM_DESC = 24;
        int KEY = 32;
    }

    interface FidAv {
        int OPS = 24;
    }

    interface FiOpsAv {
        int INSERT = 8;
        int REMOVE = 32;
    }

    interface FidCq {
        int OPS = 24;
    }

    interface FiOpsCq {
        int READ = 8;
        int READERR = 24;
    }

    interface FidEp {
        int CM = 32;
        int MSG = 40;
        int RMA = 48;
    }

    interface FiOpsCm {
        int GETNAME = 16;
    }

    interface FiOpsMsg {
        int RECV = 8;
        int SEND = 32;
        int INJECT = 56;
    }

    interface FiOpsRma {
        int READ = 8;
    }

    interface FiContext2 {
        int SIZEOF = 64;
    }
}
