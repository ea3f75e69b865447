// SPDX-License-Identifier: GPL-3.0-or-later
#include "render_node.h"

#include "batch.h"

#include <libdrm/i915_drm.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <mutex>

namespace gr::cldsp::stand_in {

namespace {

constexpr int clock_rate = 12'000'000;
constexpr uint64_t page_bytes = 4096;

std::mutex one_at_a_time;
std::array<region, 1 << 16> objects; //!< By handle. Handle 0 is never given out.
std::array<heaps, 256> contexts;
uint32_t last_context = 0;
uint32_t last_address_space = 0;

template <class T>
T* pointer(uint64_t address)
{
    return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr): the kernel's way
}

int version(drm_version& asked)
{
    if (asked.name_len >= 4) {
        std::memcpy(asked.name, "i915", 4);
    }
    asked.name_len = 4;
    return 0;
}

int parameter(drm_i915_getparam& asked)
{
    constexpr std::array<std::pair<int, int>, 7> known{ {
        { I915_PARAM_CHIPSET_ID, 0x1912 },
        { I915_PARAM_REVISION, 6 },
        { I915_PARAM_SUBSLICE_TOTAL, 3 },
        { I915_PARAM_EU_TOTAL, 24 },
        { I915_PARAM_HAS_EXEC_SOFTPIN, 1 },
        { I915_PARAM_HAS_SCHEDULER, 7 },
        { I915_PARAM_CS_TIMESTAMP_FREQUENCY, clock_rate },
    } };
    for (const auto& [name, value] : known) {
        if (name == asked.param) {
            *asked.value = value;
            return 0;
        }
    }
    return EINVAL;
}

int context_parameter(drm_i915_gem_context_param& asked)
{
    const bool size = asked.param == I915_CONTEXT_PARAM_GTT_SIZE;
    if (!size && asked.param != I915_CONTEXT_PARAM_VM) {
        return EINVAL;
    }
    asked.value = size ? address_mask + 1 : 1;
    return 0;
}

int query(const drm_i915_query& asked)
{
    constexpr struct {
        // No flags, one slice of three subslices of eight units, and where the masks lie.
        std::array<uint16_t, 8> counts{ 0, 1, 3, 8, 1, 1, 2, 1 };
        std::array<uint8_t, 6> masks{ 1, 7, 255, 255, 255 };
    } topology;
    for (uint32_t i = 0; i < asked.num_items; ++i) {
        drm_i915_query_item& item = pointer<drm_i915_query_item>(asked.items_ptr)[i];
        const bool known = item.query_id == DRM_I915_QUERY_TOPOLOGY_INFO;
        if (known && item.length >= int(sizeof(topology))) {
            std::memcpy(pointer<void>(item.data_ptr), &topology, sizeof(topology));
        }
        item.length = known ? int(sizeof(topology)) : -EINVAL;
    }
    return 0;
}

int read_clock(drm_i915_reg_read& asked)
{
    using tick = std::chrono::duration<uint64_t, std::ratio<1, clock_rate>>;
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    asked.val = std::chrono::duration_cast<tick>(now).count() % (uint64_t{ 1 } << 36);
    return 0;
}

int wrap(drm_i915_gem_userptr& asked)
{
    if (asked.user_size == 0 || (asked.user_ptr | asked.user_size) % page_bytes != 0) {
        return EINVAL;
    }
    auto* const unused = std::find_if(objects.begin() + 1, objects.end(),
                                      [](const region& each) { return each.bytes == 0; });
    if (unused == objects.end()) {
        return ENOMEM;
    }
    *unused = { pointer<char>(asked.user_ptr), asked.user_size };
    asked.handle = unused - objects.begin();
    return 0;
}

bool alive(uint32_t handle) { return handle < objects.size() && objects[handle].bytes > 0; }

int forget(const drm_gem_close& asked)
{
    if (!alive(asked.handle)) {
        return EINVAL;
    }
    objects[asked.handle] = {};
    return 0;
}

//! The batch is complete when this returns.
int execute(const drm_i915_gem_execbuffer2& asked)
{
    static address_space pinned;
    pinned.clear();
    uint64_t batch = 0; // It is the last object.
    for (uint32_t i = 0; i < asked.buffer_count; ++i) {
        const auto& each = pointer<drm_i915_gem_exec_object2>(asked.buffers_ptr)[i];
        if (!alive(each.handle)) {
            return ENOENT;
        }
        batch = each.offset & address_mask;
        if (!pinned.pin(batch, objects[each.handle])) {
            return EINVAL;
        }
    }
    heaps& bases = contexts[i915_execbuffer2_get_context_id(asked) % contexts.size()];
    run_batch(pinned, bases, batch + asked.batch_start_offset);
    return 0;
}

//! Lets an argument be passed as whichever structure the function takes.
struct any_structure {
    template <class T>
    operator T&() const
    {
        return *static_cast<T*>(place);
    }

    void* place;
};

} // namespace

int answer(unsigned long request, void* argument)
{
    const std::lock_guard lock(one_at_a_time);
    const any_structure asked{ argument };
    switch (_IOC_NR(request)) { // The sizes differ between versions of the structures.
    case _IOC_NR(DRM_IOCTL_VERSION):
        return version(asked);
    case _IOC_NR(DRM_IOCTL_I915_GETPARAM):
        return parameter(asked);
    case _IOC_NR(DRM_IOCTL_I915_QUERY):
        return query(asked);
    case _IOC_NR(DRM_IOCTL_I915_REG_READ):
        return read_clock(asked);
    case _IOC_NR(DRM_IOCTL_I915_GEM_USERPTR):
        return wrap(asked);
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
        return forget(asked);
    case _IOC_NR(DRM_IOCTL_I915_GEM_EXECBUFFER2):
        return execute(asked);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM):
        return context_parameter(asked);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM): // The high numbers are not in Linux.
        return static_cast<drm_i915_gem_context_param*>(argument)->param >> 31 != 0 ? EINVAL : 0;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE):
        static_cast<drm_i915_gem_context_create*>(argument)->ctx_id = ++last_context;
        return 0;
    case _IOC_NR(DRM_IOCTL_I915_GEM_VM_CREATE):
        static_cast<drm_i915_gem_vm_control*>(argument)->vm_id = ++last_address_space;
        return 0;
    case _IOC_NR(DRM_IOCTL_I915_GET_RESET_STATS):
    case _IOC_NR(DRM_IOCTL_I915_GEM_WAIT):
    case _IOC_NR(DRM_IOCTL_I915_GEM_SET_DOMAIN):
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_DESTROY):
    case _IOC_NR(DRM_IOCTL_I915_GEM_VM_DESTROY):
        return 0;
    default:
        return EINVAL;
    }
}

} // namespace gr::cldsp::stand_in
