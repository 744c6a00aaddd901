// Every driver call that the emulator has, and what runs it. The exports and the emulator's entry
// points are both made from this list. Handles and addresses are `u64`.
//
// In brackets is the CUDA version that brought this form of the call, as `cudaTypedefs.h` has it.
// A suffix after that exports it a second time, with the null stream meaning the thread's own.
calls! {
    cuInit(flags: u32) [2000] => free(init(flags));
    cuDriverGetVersion(out: Out<i32>) [2020] => free(out.put(device::DRIVER_VERSION));
    cuGetErrorName(code: u32, out: Out<*const u8>) [6000] => free(describe(code, out, 0));
    cuGetErrorString(code: u32, out: Out<*const u8>) [6000] => free(describe(code, out, 1));
    cuGetProcAddress(name: Text, out: Out<*const ()>, version: i32, flags: u64) [11030] => free(proc_address(name, out, version, flags, Out::null()));
    cuGetProcAddress_v2(name: Text, out: Out<*const ()>, version: i32, flags: u64, found: Out<u32>) [12000] => free(proc_address(name, out, version, flags, found));
    cuGetExportTable(_out: Out<*const ()>, id: In<[u8; 16]>) [3000] => free(export_table(id));
    cuProfilerStart() [4000] => with(|d| d.context().map(drop));
    cuProfilerStop() [4000] => with(|d| d.context().map(drop));

    cuDeviceGetCount(out: Out<i32>) [2000] => with(|d| out.put(d.devices.len() as i32));
    cuDeviceGet(out: Out<i32>, device: i32) [2000] => with(|d| d.device(device).and_then(|_| out.put(device)));
    cuDeviceGetName(out: Out<u8>, len: i32, device: i32) [2000] => with(|d| d.device_name(out, len, device));
    cuDeviceGetUuid(out: Out<[u8; 16]>, device: i32) [9020] => with(|d| out.put(d.device_uuid(device)?));
    cuDeviceGetUuid_v2(out: Out<[u8; 16]>, device: i32) [11040] => with(|d| out.put(d.device_uuid(device)?));
    cuDeviceTotalMem_v2(out: Out<u64>, device: i32) [3020] => with(|d| d.device(device).and_then(|_| out.put(d.settings.memory)));
    cuDeviceGetAttribute(out: Out<i32>, attribute: u32, device: i32) [2000] => with(|d| out.put(device::attribute(attribute, d.installed_as(device)?)?));
    cuDeviceComputeCapability(major: Out<i32>, minor: Out<i32>, device: i32) [2000] => with(|d| d.device(device).and(major.put(device::CAPABILITY.0)).and(minor.put(device::CAPABILITY.1)));
    cuDeviceCanAccessPeer(out: Out<i32>, device: i32, peer: i32) [4000] => with(|d| out.put((d.device(device)? != d.device(peer)?).into()));

    cuDevicePrimaryCtxRetain(out: Out<u64>, device: i32) [7000] => with(|d| d.retain_primary(out, device));
    cuDevicePrimaryCtxRelease(device: i32) [7000] => with(|d| d.release_primary(device));
    cuDevicePrimaryCtxRelease_v2(device: i32) [11000] => with(|d| d.release_primary(device));
    cuDevicePrimaryCtxReset_v2(device: i32) [11000] => with(|d| d.reset_primary(device));
    cuDevicePrimaryCtxGetState(device: i32, flags: Out<u32>, active: Out<i32>) [7000] => with(|d| d.primary_state(device, flags, active));
    cuDevicePrimaryCtxSetFlags_v2(device: i32, flags: u32) [11000] => with(|d| d.set_primary_flags(device, flags));
    cuCtxCreate_v2(out: Out<u64>, flags: u32, device: i32) [3020] => with(|d| d.create_context(out, 0, flags, device));
    cuCtxCreate_v3(out: Out<u64>, _affinities: u64, count: i32, flags: u32, device: i32) [11040] => with(|d| d.create_context(out, count as u64, flags, device));
    cuCtxCreate_v4(out: Out<u64>, options: u64, flags: u32, device: i32) [12050] => with(|d| d.create_context(out, options, flags, device));
    cuCtxDestroy_v2(context: u64) [4000] => with(|d| d.destroy_context(context));
    cuCtxGetCurrent(out: Out<u64>) [4000] => with(|_| out.put(current::top().unwrap_or(0)));
    cuCtxSetCurrent(context: u64) [4000] => with(|d| d.set_current(context));
    cuCtxPushCurrent_v2(context: u64) [4000] => with(|d| d.push_current(context));
    cuCtxPopCurrent_v2(out: Out<u64>) [4000] => with(|_| context::pop(out));
    cuCtxGetDevice(out: Out<i32>) [2000] => with(|d| out.put(d.current_owner()?.device as i32));
    cuCtxGetDevice_v2(out: Out<i32>, context: u64) [13000] => with(|d| out.put(d.owner_or_current(context)?.device as i32));
    cuCtxSynchronize() [2000] => with(|d| d.synchronize(0));
    cuCtxSynchronize_v2(context: u64) [13000] => with(|d| d.synchronize(context));
    cuCtxGetFlags(out: Out<u32>) [7000] => with(|d| out.put(d.context_mut()?.flags | context::MAP_HOST));
    cuCtxSetFlags(flags: u32) [12010] => with(|d| context::checked_flags(flags).and_then(|flags| d.context_mut().map(|context| context.flags = flags)));
    cuCtxGetLimit(out: Out<u64>, limit: u32) [3010] => with(|d| out.put(d.limit(limit)?));
    cuCtxSetLimit(limit: u32, value: u64) [3010] => with(|d| d.set_limit(limit, value));
    cuCtxGetCacheConfig(out: Out<u32>) [3020] => with(|d| out.put(d.context_mut()?.cache_preference));
    cuCtxSetCacheConfig(preference: u32) [3020] => with(|d| d.set_cache_preference(preference));
    cuCtxGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) [5050] => with(|d| d.priority_range(least, greatest));
    cuCtxEnablePeerAccess(peer: u64, flags: u32) [4000] => with(|d| d.set_peer_access(peer, flags, true));
    cuCtxDisablePeerAccess(peer: u64) [4000] => with(|d| d.set_peer_access(peer, 0, false));

    cuMemGetInfo_v2(free: Out<u64>, total: Out<u64>) [3020] => with(|d| d.memory_info(free, total));
    cuMemAlloc_v2(out: Out<u64>, bytes: usize) [3020] => with(|d| d.allocate(out, bytes));
    cuMemAllocAsync(out: Out<u64>, bytes: usize, stream: u64) [11020, ptsz] => with(|d| d.allocate_async(out, bytes, stream));
    cuMemAllocPitch_v2(out: Out<u64>, pitch: Out<usize>, width: usize, height: usize, element: u32) [3020] => with(|d| d.allocate_pitched(out, pitch, [width, height], element));
    cuMemAllocManaged(out: Out<u64>, bytes: usize, flags: u32) [6000] => with(|d| d.allocate_managed(out, bytes, flags));
    cuMemFree_v2(address: u64) [3020] => with(|d| d.free(address));
    cuMemFreeAsync(address: u64, stream: u64) [11020, ptsz] => with(|d| d.free_async(address, stream));
    cuMemGetAddressRange_v2(base: Out<u64>, bytes: Out<usize>, address: u64) [3020] => with(|d| d.address_range(base, bytes, address));
    cuMemAllocHost_v2(out: Out<u64>, bytes: usize) [3020] => with(|d| d.allocate_pinned(out, bytes, 0));
    cuMemHostAlloc(out: Out<u64>, bytes: usize, flags: u32) [2020] => with(|d| d.allocate_pinned(out, bytes, flags));
    cuMemFreeHost(address: u64) [2000] => with(|d| d.free_pinned(address));
    cuMemHostGetDevicePointer_v2(out: Out<u64>, address: u64, flags: u32) [3020] => with(|d| d.mapped_address(out, address, flags));
    cuMemHostGetFlags(out: Out<u32>, address: u64) [2030] => with(|d| out.put(d.pinned_flags(address)?));
    cuMemHostRegister_v2(memory: Out<u8>, bytes: usize, flags: u32) [6050] => with(|d| d.register(memory, bytes, flags));
    cuMemHostUnregister(address: u64) [4000] => with(|d| d.unregister(address));
    cuMemPrefetchAsync(address: u64, bytes: usize, _device: i32, stream: u64) [8000, ptsz] => with(|d| d.advise(address, bytes, stream));
    cuMemPrefetchAsync_v2(address: u64, bytes: usize, _location: u64, _flags: u32, stream: u64) [12020, ptsz] => with(|d| d.advise(address, bytes, stream));
    cuMemAdvise(address: u64, bytes: usize, _advice: u32, _device: i32) [8000] => with(|d| d.advise(address, bytes, 0));
    cuMemAdvise_v2(address: u64, bytes: usize, _advice: u32, _location: u64) [12020] => with(|d| d.advise(address, bytes, 0));
    cuStreamAttachMemAsync(stream: u64, address: u64, bytes: usize, _flags: u32) [6000, ptsz] => with(|d| d.advise(address, bytes, stream));
    cuPointerGetAttribute(out: Out<u8>, attribute: u32, address: u64) [4000] => with(|d| d.pointer_attribute(out, attribute, address));
    cuPointerGetAttributes(count: u32, attributes: In<u32>, outs: In<Out<u8>>, address: u64) [7000] => with(|d| d.pointer_attributes(count, attributes, outs, address));

    cuDeviceGetDefaultMemPool(out: Out<u64>, device: i32) [11020] => with(|d| out.put(d.devices[d.device(device)?].pool));
    cuDeviceGetMemPool(out: Out<u64>, device: i32) [11020] => with(|d| out.put(d.devices[d.device(device)?].pool));
    cuMemPoolGetAccess(out: Out<u32>, pool: u64, place: In<MemoryPlace>) [11020] => with(|d| out.put(d.pool_access(pool, place.get()?)?));
    cuMemPoolSetAccess(pool: u64, grants: In<Grant>, count: usize) [11020] => with(|d| d.set_pool_access(pool, grants, count));

    cuMemcpy(to: Out<u8>, from: In<u8>, bytes: usize) [4000, ptds] => with(|d| d.copy(to.into(), from.into(), bytes, None));
    cuMemcpyAsync(to: Out<u8>, from: In<u8>, bytes: usize, stream: u64) [4000, ptsz] => with(|d| d.copy(to.into(), from.into(), bytes, Some(stream)));
    cuMemcpyHtoD_v2(to: u64, from: In<u8>, bytes: usize) [3020, ptds] => with(|d| d.copy(to.into(), from.into(), bytes, None));
    cuMemcpyHtoDAsync_v2(to: u64, from: In<u8>, bytes: usize, stream: u64) [3020, ptsz] => with(|d| d.copy(to.into(), from.into(), bytes, Some(stream)));
    cuMemcpyDtoH_v2(to: Out<u8>, from: u64, bytes: usize) [3020, ptds] => with(|d| d.copy(to.into(), from.into(), bytes, None));
    cuMemcpyDtoHAsync_v2(to: Out<u8>, from: u64, bytes: usize, stream: u64) [3020, ptsz] => with(|d| d.copy(to.into(), from.into(), bytes, Some(stream)));
    cuMemcpyDtoD_v2(to: u64, from: u64, bytes: usize) [3020, ptds] => with(|d| d.copy(to.into(), from.into(), bytes, None));
    cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: u64) [3020, ptsz] => with(|d| d.copy(to.into(), from.into(), bytes, Some(stream)));
    cuMemcpyPeer(to: u64, _to_context: u64, from: u64, _from_context: u64, bytes: usize) [4000, ptds] => with(|d| d.copy(to.into(), from.into(), bytes, None));
    cuMemcpyPeerAsync(to: u64, _to_context: u64, from: u64, _from_context: u64, bytes: usize, stream: u64) [4000, ptsz] => with(|d| d.copy(to.into(), from.into(), bytes, Some(stream)));
    cuMemcpy2D_v2(copy: In<Copy2D>) [3020, ptds] => with(|d| d.copy_2d(copy.get()?, None));
    cuMemcpy2DUnaligned_v2(copy: In<Copy2D>) [3020, ptds] => with(|d| d.copy_2d(copy.get()?, None));
    cuMemcpy2DAsync_v2(copy: In<Copy2D>, stream: u64) [3020, ptsz] => with(|d| d.copy_2d(copy.get()?, Some(stream)));
    cuMemsetD8_v2(to: u64, value: u8, count: usize) [3020, ptds] => with(|d| d.fill(to, &[value], [count, 1], 0, None));
    cuMemsetD16_v2(to: u64, value: u16, count: usize) [3020, ptds] => with(|d| d.fill(to, &value.to_le_bytes(), [count, 1], 0, None));
    cuMemsetD32_v2(to: u64, value: u32, count: usize) [3020, ptds] => with(|d| d.fill(to, &value.to_le_bytes(), [count, 1], 0, None));
    cuMemsetD8Async(to: u64, value: u8, count: usize, stream: u64) [3020, ptsz] => with(|d| d.fill(to, &[value], [count, 1], 0, Some(stream)));
    cuMemsetD16Async(to: u64, value: u16, count: usize, stream: u64) [3020, ptsz] => with(|d| d.fill(to, &value.to_le_bytes(), [count, 1], 0, Some(stream)));
    cuMemsetD32Async(to: u64, value: u32, count: usize, stream: u64) [3020, ptsz] => with(|d| d.fill(to, &value.to_le_bytes(), [count, 1], 0, Some(stream)));
    cuMemsetD2D8_v2(to: u64, pitch: usize, value: u8, width: usize, height: usize) [3020, ptds] => with(|d| d.fill(to, &[value], [width, height], pitch, None));
    cuMemsetD2D32_v2(to: u64, pitch: usize, value: u32, width: usize, height: usize) [3020, ptds] => with(|d| d.fill(to, &value.to_le_bytes(), [width, height], pitch, None));
    cuMemsetD2D8Async(to: u64, pitch: usize, value: u8, width: usize, height: usize, stream: u64) [3020, ptsz] => with(|d| d.fill(to, &[value], [width, height], pitch, Some(stream)));
    cuMemsetD2D32Async(to: u64, pitch: usize, value: u32, width: usize, height: usize, stream: u64) [3020, ptsz] => with(|d| d.fill(to, &value.to_le_bytes(), [width, height], pitch, Some(stream)));

    cuArrayCreate_v2(out: Out<u64>, shape: In<ArrayShape>) [3020] => with(|d| d.create_array(out, shape.get()?));
    cuArrayDestroy(array: u64) [2000] => with(|d| d.destroy_array(array));
    cuTexObjectCreate(out: Out<u64>, resource: In<Resource>, sampler: In<Sampler>, view: u64) [5000] => with(|d| d.create_texture(out, resource.get()?, sampler.get()?, view));
    cuTexObjectDestroy(texture: u64) [5000] => with(|d| d.destroy_texture(texture));

    cuModuleLoad(out: Out<u64>, path: Text) [2000] => with(|d| d.load_module_file(out, path));
    cuModuleLoadData(out: Out<u64>, text: Text) [2000] => with(|d| d.load_module(out, text));
    cuModuleLoadDataEx(out: Out<u64>, text: Text, count: u32, options: In<u32>, values: In<Out<u8>>) [2010] => with(|d| ffi::JitLogs::new(count, options, values)?.note(d.load_module(out, text)));
    cuModuleUnload(module: u64) [2000] => with(|d| d.unload_module(module));
    cuModuleGetFunction(out: Out<u64>, module: u64, name: Text) [2000] => with(|d| out.put(d.find_kernel(module, name)?));
    cuModuleGetGlobal_v2(address: Out<u64>, bytes: Out<usize>, module: u64, name: Text) [3020] => with(|d| d.find_global(address, bytes, module, name));
    cuLinkCreate_v2(count: u32, options: In<u32>, values: In<Out<u8>>, out: Out<u64>) [6050] => with(|d| d.create_link(out, ffi::JitLogs::new(count, options, values)?));
    cuLinkAddData_v2(link: u64, kind: u32, data: In<u8>, bytes: usize, name: Text, _count: u32, _options: u64, _values: u64) [6050] => with(|d| d.link_data(link, kind, &data.bytes(bytes)?, &name.get().unwrap_or_default()));
    cuLinkAddFile_v2(link: u64, kind: u32, path: Text, _count: u32, _options: u64, _values: u64) [6050] => with(|d| d.link_file(link, kind, &path.get()?));
    cuLinkComplete(link: u64, image: Out<*const u8>, bytes: Out<usize>) [5050] => with(|d| d.complete_link(link, image, bytes));
    cuLinkDestroy(link: u64) [5050] => with(|d| d.destroy_link(link));
    cuFuncGetAttribute(out: Out<i32>, attribute: u32, kernel: u64) [2020] => with(|d| out.put(d.kernel(kernel)?.attribute(attribute)?));
    cuFuncSetAttribute(kernel: u64, attribute: u32, value: i32) [9000] => with(|d| d.kernel(kernel)?.set_attribute(attribute, value));
    cuFuncSetCacheConfig(kernel: u64, preference: u32) [3000] => with(|d| d.kernel(kernel).and(context::checked_cache_preference(preference)));
    cuOccupancyMaxActiveBlocksPerMultiprocessor(out: Out<i32>, kernel: u64, threads: i32, shared: u64) [6050] => with(|d| out.put(d.kernel(kernel)?.resident_blocks(threads, shared)?));
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out: Out<i32>, kernel: u64, threads: i32, shared: u64, flags: u32) [7000] => with(|d| out.put(d.kernel_for_occupancy(kernel, flags)?.resident_blocks(threads, shared)?));
    cuOccupancyMaxPotentialBlockSize(grid: Out<i32>, block: Out<i32>, kernel: u64, shared_for: HostFunction, shared: u64, limit: i32) [6050] => with(|d| d.kernel(kernel)?.best_block(grid, block, shared_for, shared, limit));
    cuOccupancyMaxPotentialBlockSizeWithFlags(grid: Out<i32>, block: Out<i32>, kernel: u64, shared_for: HostFunction, shared: u64, limit: i32, flags: u32) [7000] => with(|d| d.kernel_for_occupancy(kernel, flags)?.best_block(grid, block, shared_for, shared, limit));
    cuOccupancyAvailableDynamicSMemPerBlock(out: Out<u64>, kernel: u64, blocks: i32, _threads: i32) [10020] => with(|d| out.put(d.kernel(kernel)?.spare_shared(blocks)?));
    cuLaunchKernel(kernel: u64, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32, stream: u64, arguments: In<In<u8>>, extra: In<In<u8>>) [4000, ptsz] => with(|d| d.launch(kernel, [[gx, gy, gz], [bx, by, bz]], shared, stream, [arguments, extra], false));
    cuLaunchCooperativeKernel(kernel: u64, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32, stream: u64, arguments: In<In<u8>>) [9000, ptsz] => with(|d| d.launch(kernel, [[gx, gy, gz], [bx, by, bz]], shared, stream, [arguments, In::null()], true));
    cuLaunchKernelEx(config: In<LaunchConfig>, kernel: u64, arguments: In<In<u8>>, extra: In<In<u8>>) [11060, ptsz] => with(|d| d.launch_with(config.get()?, kernel, [arguments, extra]));
    cuLaunchHostFunc(stream: u64, function: HostFunction, data: u64) [10000, ptsz] => with(|d| d.launch_host_function(stream, function, data));

    cuStreamCreate(out: Out<u64>, flags: u32) [2000] => with(|d| d.create_stream(out, flags, 0));
    cuStreamCreateWithPriority(out: Out<u64>, flags: u32, priority: i32) [5050] => with(|d| d.create_stream(out, flags, priority));
    cuStreamDestroy_v2(stream: u64) [4000] => with(|d| d.destroy_stream(stream));
    cuStreamGetFlags(stream: u64, out: Out<u32>) [5050, ptsz] => with(|d| out.put((!d.stream_state(stream)?.blocking).into()));
    cuStreamGetPriority(stream: u64, out: Out<i32>) [5050, ptsz] => with(|d| out.put(d.stream_state(stream)?.priority));
    cuStreamGetCtx(stream: u64, out: Out<u64>) [9020, ptsz] => with(|d| out.put(d.stream(stream)?.1.context));
    cuStreamGetCtx_v2(stream: u64, out: Out<u64>, green: Out<u64>) [12050, ptsz] => with(|d| out.put(d.stream(stream)?.1.context).map(|()| green.offer(0)));
    cuStreamQuery(stream: u64) [2000, ptsz] => with(|d| d.query_stream(stream));
    cuStreamSynchronize(stream: u64) [2000, ptsz] => with(|d| d.synchronize_stream(stream));
    cuStreamWaitEvent(stream: u64, event: u64, flags: u32) [3020, ptsz] => with(|d| d.wait_for_event(stream, event, flags));
    cuEventCreate(out: Out<u64>, flags: u32) [2000] => with(|d| d.create_event(out, flags));
    cuEventDestroy_v2(event: u64) [4000] => with(|d| d.destroy_event(event));
    cuEventRecord(event: u64, stream: u64) [2000, ptsz] => with(|d| d.record_event(event, stream, 0));
    cuEventRecordWithFlags(event: u64, stream: u64, flags: u32) [11010, ptsz] => with(|d| d.record_event(event, stream, flags));
    cuEventQuery(event: u64) [2000] => with(|d| d.query_event(event));
    cuEventSynchronize(event: u64) [2000] => with(|d| d.synchronize_event(event));
    cuEventElapsedTime(out: Out<f32>, start: u64, end: u64) [2000] => with(|d| d.elapsed_time(out, start, end));
    cuEventElapsedTime_v2(out: Out<f32>, start: u64, end: u64) [12080] => with(|d| d.elapsed_time(out, start, end));

    cuStreamBeginCapture_v2(stream: u64, mode: u32) [10010, ptsz] => with(|d| d.begin_capture(stream, mode));
    cuStreamIsCapturing(stream: u64, out: Out<u32>) [10000, ptsz] => with(|d| out.put(d.capture_status(stream)?));
    cuStreamEndCapture(stream: u64, out: Out<u64>) [10000, ptsz] => with(|d| d.end_capture(stream, out));
    cuGraphInstantiateWithFlags(out: Out<u64>, graph: u64, flags: u64) [11040] => with(|d| d.instantiate(out, graph, flags));
    cuGraphUpload(graph: u64, stream: u64) [11010, ptsz] => with(|d| d.stream(stream).and(d.executable(graph)).map(drop));
    cuGraphLaunch(graph: u64, stream: u64) [10000, ptsz] => with(|d| d.launch_graph(graph, stream));
    cuGraphDestroy(graph: u64) [10000] => with(|d| d.destroy_graph(graph));
    cuGraphExecDestroy(graph: u64) [10000] => with(|d| d.destroy_executable(graph));
}
