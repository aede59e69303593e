// Compiles one SPIR-V compute shader with Vulkan's first device, for shaders.py.
// It prints the CPU-seconds that took, and then the driver's statistics, as lines of NAME=VALUE.
// With a second argument it prints the assembly too, which makes the compile slower.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vulkan/vulkan.h>

enum { UNITS = 8, FIRST_IMAGE = 10, TABLES = 20, UNIFORMS = 21, MAX_ITEMS = 64, MAX_BYTES = 1 << 26 };

#define REQUIRE(call) if ((call) < VK_SUCCESS) { fprintf(stderr, "%s failed\n", #call); exit(1); }
#define FIND(name) PFN_##name name = (PFN_##name)vkGetDeviceProcAddr(device, #name)

static VkDevice open_device(void) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    REQUIRE(vkCreateInstance(&instance_info, NULL, &instance));
    uint32_t count = 1;
    VkPhysicalDevice chip;
    REQUIRE(vkEnumeratePhysicalDevices(instance, &count, &chip));
    float priority = 1;
    const char *extension = "VK_KHR_pipeline_executable_properties";
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, .pipelineExecutableInfo = VK_TRUE};
    VkPhysicalDeviceFeatures features = {.shaderFloat64 = VK_TRUE};
    VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &statistics, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
        .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension, .pEnabledFeatures = &features};
    VkDevice device;
    REQUIRE(vkCreateDevice(chip, &info, NULL, &device));
    return device;
}

static VkDescriptorSetLayoutBinding binding(uint32_t number, VkDescriptorType type) {
    return (VkDescriptorSetLayoutBinding){number, type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
}

// The binding points that shaders.py gives a shader's resources.
static VkPipelineLayout make_layout(VkDevice device) {
    VkDescriptorSetLayoutBinding bindings[2 * UNITS + 2] = {
        binding(TABLES, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER), binding(UNIFORMS, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)};
    for (int unit = 0; unit < UNITS; unit++) {
        bindings[2 + 2 * unit] = binding(unit, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
        bindings[3 + 2 * unit] = binding(FIRST_IMAGE + unit, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER);
    }
    VkDescriptorSetLayoutCreateInfo set_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2 * UNITS + 2, .pBindings = bindings};
    VkDescriptorSetLayout set;
    REQUIRE(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set};
    VkPipelineLayout layout;
    REQUIRE(vkCreatePipelineLayout(device, &info, NULL, &layout));
    return layout;
}

static VkShaderModule read_module(VkDevice device, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) { perror(path); exit(1); }
    uint32_t *code = malloc(MAX_BYTES);
    VkShaderModuleCreateInfo info = {
        VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = fread(code, 1, MAX_BYTES, file), .pCode = code};
    VkShaderModule module;
    REQUIRE(vkCreateShaderModule(device, &info, NULL, &module));
    return module;
}

static void print_statistics(VkDevice device, const VkPipelineExecutableInfoKHR *shader) {
    FIND(vkGetPipelineExecutableStatisticsKHR);
    VkPipelineExecutableStatisticKHR items[MAX_ITEMS] = {0};
    uint32_t count = MAX_ITEMS;
    for (uint32_t n = 0; n < count; n++) items[n].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    REQUIRE(vkGetPipelineExecutableStatisticsKHR(device, shader, &count, items));
    for (uint32_t n = 0; n < count; n++) printf("%s=%llu\n", items[n].name, (unsigned long long)items[n].value.u64);
}

// The last of the driver's forms of a shader is its assembly.
static void print_assembly(VkDevice device, const VkPipelineExecutableInfoKHR *shader) {
    FIND(vkGetPipelineExecutableInternalRepresentationsKHR);
    VkPipelineExecutableInternalRepresentationKHR forms[4] = {0};
    uint32_t count = 4;
    for (uint32_t n = 0; n < count; n++) {
        forms[n].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
        forms[n].pData = calloc(forms[n].dataSize = MAX_BYTES, 1);
    }
    REQUIRE(vkGetPipelineExecutableInternalRepresentationsKHR(device, shader, &count, forms));
    puts(forms[count - 1].pData);
}

int main(int argument_count, char **arguments) {
    int wants_assembly = argument_count > 2;
    VkDevice device = open_device();
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
            | (wants_assembly ? VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR : 0),
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = read_module(device, arguments[1]), .pName = "main"},
        .layout = make_layout(device)};
    VkPipelineExecutableInfoKHR shader = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR};
    clock_t start = clock();
    REQUIRE(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &shader.pipeline));
    printf("Seconds=%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    print_statistics(device, &shader);
    if (wants_assembly) print_assembly(device, &shader);
}
